"""Two tables of 60 rows: one with classes, and one with a number to predict."""


def write_tables(folder):
    for name, target in (("kinds", "kind"), ("sizes", "size")):
        lines = [f"x,y,spare,{target}"]
        for row in range(60):
            x, y = row * 7 % 60 / 10, row * 11 % 13
            value = ("low", "high")[x > 3] if target == "kind" else round(2 * x + y, 1)
            lines.append(f"{x},{y},{row % 3},{value}")
        (folder / f"{name}.csv").write_text("\n".join(lines) + "\n")
