# Mirrors the results folder in MLflow.
kind: mlflow
