"""Starts and stops a home's own Airflow."""
