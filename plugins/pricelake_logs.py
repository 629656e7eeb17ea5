"""Keeps task logs in the lake, where `[logging] logging_config_class` names LOGGING_CONFIG."""

from airflow.config_templates.airflow_local_settings import BASE_LOG_FOLDER, DEFAULT_LOGGING_CONFIG

from pricelake.launcher.task_logs import LakeLogs

LOGGING_CONFIG = DEFAULT_LOGGING_CONFIG
REMOTE_TASK_LOG = LakeLogs(BASE_LOG_FOLDER)
