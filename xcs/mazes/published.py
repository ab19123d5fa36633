"""The published mazes. `.` is blank, `T`, `O` and `Q` are obstacles, `F` and `G` food.

Each is credited to the paper that it is known from, which isn't always the first to show it. From
MazeF1 on, the layouts are as the repository RomainOr/Reasoning-with-ALCS has them, but for Woods7,
which is as gwf/CBofN has it.
"""

_DRAWINGS = {
    # Wilson 1994
    "woods1": """
        .....
        .....
        TTF..
        TTT..
        TTT..
    """,
    # Wilson 1995
    "woods2": """
        ..............................
        .QQF..QQF..OQF..QQG..OQG..OQF.
        .OOO..QOO..OQO..OOQ..QQO..QQQ.
        .OOQ..OQQ..OQQ..QQO..OOO..QQO.
        ..............................
        ..............................
        .QOF..QOG..QOF..OOF..OOG..QOG.
        .QQO..QOO..OOO..OQO..QQO..QOO.
        .QQQ..OOO..OQO..QOQ..QOQ..OQO.
        ..............................
        ..............................
        .QOG..QOF..OOG..OQF..OOG..OOF.
        .OOQ..OQQ..QQO..OQQ..QQO..OQQ.
        .QQO..OOO..OQO..OOQ..OQQ..QQQ.
        ..............................
    """,
    # Cliff and Ross 1994
    "woods14": """
        TTTTTTTTTTTTT
        TT...TTTT.TT.
        T.TTT.TT.T.T.
        T.TTT.T.TTT.T
        TFTTT.TT.TTTT
        TTTTTT..TTTTT
    """,
    # Lanzi
    "maze4": """
        TTTTTTTT
        T..T..FT
        TT..T..T
        TT.T..TT
        T......T
        TT.T...T
        T....T.T
        TTTTTTTT
    """,
    # Lanzi
    "maze5": """
        TTTTTTTTT
        T......FT
        T..T.TT.T
        T.T.....T
        T...TT..T
        T.T.T..TT
        T.T..T..T
        T.....T.T
        TTTTTTTTT
    """,
    # Lanzi
    "maze6": """
        TTTTTTTTT
        T.....TFT
        T..T.TT.T
        T.T.....T
        T...TT..T
        T.T.T..TT
        T.T.....T
        T.....T.T
        TTTTTTTTT
    """,
    # Cliff and Ross 1994
    "woods101": """
        TTTTTTT
        T.....T
        T.T.T.T
        T.TFT.T
        TTTTTTT
    """,
    # Lanzi and Wilson 2000
    "woods101half": """
        TTTTTTT
        T.TFT.T
        T.T.T.T
        TT.T.TT
        T.T.T.T
        TTTTTTT
        T.T.T.T
        TT.T.TT
        T.T.T.T
        T.TFT.T
        TTTTTTT
    """,
    # Lanzi 1998
    "woods102": """
        TTTTTTT
        T.TFT.T
        T.T.T.T
        T.....T
        T.T.T.T
        TTTTTTT
        T.T.T.T
        T.....T
        T.T.T.T
        T.TFT.T
        TTTTTTT
    """,
    # Lanzi 1998
    "maze7": """
        TTTTT
        T...T
        T.T.T
        T.T.T
        T.T.T
        TFTTT
        TTTTT
    """,
    # Lanzi 1998
    "maze10": """
        TTTTTTTTT
        T.......T
        T.T.T.T.T
        T.T.T.T.T
        T.TFT.T.T
        TTTTTTTTT
    """,
    # Littman
    "littman57": """
        TTTTTTTTTTTTT
        T...........T
        TTT.T.T.TFTTT
        TTTTTTTTTTTTT
    """,
    # Littman
    "littman89": """
        TTTTTTTTT
        TT.....TT
        T..T.T..T
        TT.T.T.TT
        T..T.T.FT
        TT.....TT
        TTTTTTTTT
    """,
    # Stolzmann 1999
    "mazef1": """
        TTTT
        T.FT
        T.TT
        T..T
        T.TT
        TTTT
    """,
    # Stolzmann 1999
    "mazef2": """
        TTTTT
        T..FT
        T.TTT
        T..TT
        T.TTT
        TTTTT
    """,
    # Stolzmann 1999
    "mazef3": """
        TTTTTT
        T...FT
        T.TTTT
        T...TT
        T.TTTT
        TTTTTT
    """,
    # Stolzmann 1999
    "mazef4": """
        TTTTTTT
        T....FT
        T.TTTTT
        T....TT
        T.TTTTT
        TTTTTTT
    """,
    # Uwano and Browne 2023
    "mazef8": """
        TTTTTTTTTTT
        T........FT
        T.TTTTTTTTT
        T........TT
        T.TTTTTTTTT
        TTTTTTTTTTT
    """,
    # Uwano and Browne 2023
    "mazef9": """
        TTTTTTTTTTT
        TTTT...TTTT
        T....T...FT
        T.TTTTTTTTT
        T.TT...TTTT
        T....T...TT
        T.TTTTTTTTT
        TTTTTTTTTTT
    """,
    # Metivier and Lattaud 2002
    "woods100": """
        TTTTTTTTT
        T...F...T
        TTTTTTTTT
    """,
    # Arai and Sycara 2001
    "mazea": """
        TTTTTTTT
        T....TTT
        TT.T.TTT
        TT...TFT
        T..T.T.T
        TT.....T
        TT..T..T
        TTTTTTTT
    """,
    # Arai and Sycara 2001
    "mazeb": """
        TTTTTTTT
        T....TTT
        T..T.TFT
        TT.T...T
        TT..T..T
        T.T..T.T
        T......T
        TTTTTTTT
    """,
    # Arai and Sycara 2001
    "mazed": """
        TTTTTTTT
        T.....TT
        TT.T...T
        TT...T.T
        T..TTFTT
        T...T..T
        T.T...TT
        TTTTTTTT
    """,
    # Metivier and Lattaud 2002
    "mazee1": """
        TTTTTTTTT
        T.......T
        T.T...T.T
        T.......T
        T...F...T
        T.......T
        T.T...T.T
        T.......T
        TTTTTTTTT
    """,
    # Bagnall and Zatuchna 2005
    "mazee2": """
        TTTTTTTTT
        T.......T
        T.......T
        T.......T
        T...F...T
        T.......T
        T.......T
        T.......T
        TTTTTTTTT
    """,
    # No paper is known
    "mazee3": """
        TTTTTTTTTTT
        T.........T
        T.........T
        T.........T
        T.........T
        T....F....T
        T.........T
        T.........T
        T.........T
        T.........T
        TTTTTTTTTTT
    """,
    # Miyazaki and Kobayashi 1999
    "miyazakia": """
        TTTTTTTT
        T..T.TTT
        T......T
        TT...TFT
        T......T
        T..T...T
        T......T
        TTTTTTTT
    """,
    # Miyazaki and Kobayashi 1999
    "miyazakib": """
        TTTTTTTT
        T..T.TTT
        T....TTT
        TT...TFT
        T......T
        T..T...T
        T......T
        TTTTTTTT
    """,
    # Bagnall and Zatuchna 2005
    "cassandra4x4": """
        TTTTTT
        T....T
        T....T
        T....T
        T...FT
        TTTTTT
    """,
    # Sutton
    "sutton": """
        TTTTTTTTTTT
        T.......TFT
        T..T....T.T
        T..T....T.T
        T..T......T
        T.....T...T
        T.........T
        TTTTTTTTTTT
    """,
    # Hayashida et al. 2014
    "lab1": """
        TTTTTTTTTTTTTTT
        T..........T.TT
        TT.T.TTTT.TT..T
        T..T.........TT
        T.TT.TTTTTTT.TT
        T..T.T..TF.T.TT
        TT.T....TT.T.TT
        T..T.TT....T.TT
        T..T..TTTTTT.TT
        TT.TT...T.....T
        T.....T...T..TT
        TTTTTTTTTTTTTTT
    """,
    # Wilson 1994
    "woods7": """
        ...........T.........................TT.........T.........
        .TFT.......F........F.........T.......F.........FT........
        ...........T........TT.......F............................
        ............................T......T.........F......T.....
        ...F.......TFT........TFT..........F.........TT......F....
        ...TT..............................T..................T...
        ..........TT.......T........TT....................T.......
        .TFT.......F.......TF........F.........TFT........F.......
        ..................................................T.......
        ...TT.......T.................T........TT.......T.........
        ...F.......F.......T.........FT........F........TF....TFT.
        ...........T.......TF.....................................
        ..T......................T............T......T.......T....
        ..F.......F...............F..........FT.......F......TF...
        ..T.......TT...............T...................T..........
        .....................T.....................T..............
        ...F........TFT......F..........F.........F......TF.......
        ...TT................T..........TT.......T.......T........
    """,
}

PUBLISHED = {name: tuple(drawing.split()) for name, drawing in _DRAWINGS.items()}
