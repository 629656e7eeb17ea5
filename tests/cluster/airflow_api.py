"""The cluster's Airflow, as its UI sees it."""

import httpx

from tests.waiting import until


class AirflowApi(httpx.Client):
    def __init__(self, cluster):
        super().__init__(base_url=f"{cluster.url(8080)}/api/v2", timeout=120, trust_env=False)
        password = cluster.environment("api-server")["ADMIN_PASSWORD"]
        login = {"username": "admin", "password": password}
        token = self.post(f"{cluster.url(8080)}/auth/token", json=login).json()["access_token"]
        self.headers.update({"Authorization": f"Bearer {token}", "Connection": "close"})

    def read(self, path, **query):
        return self.get(path, params=query).raise_for_status().json()

    def dags(self):
        return {dag["dag_id"] for dag in self.read("dags")["dags"]}

    def first_run(self, dag_id):
        until(lambda: dag_id in self.dags())
        return until(lambda: self.runs(dag_id))[0]

    def runs(self, dag_id, **query):
        runs = self.read(f"dags/{dag_id}/dagRuns", **query)["dag_runs"]
        return [f"dags/{run['dag_id']}/dagRuns/{run['dag_run_id']}" for run in runs]

    def is_idle(self):
        asked = self.get("dags/build_warehouse/assets/queuedEvents").json().get("total_entries")
        return not (asked or self.runs("~", state=["queued", "running"]))

    def trigger(self, dag_id, **params):
        body = {"logical_date": None, "conf": params}
        run = self.post(f"dags/{dag_id}/dagRuns", json=body).raise_for_status().json()
        return f"dags/{dag_id}/dagRuns/{run['dag_run_id']}"

    def resize(self, pool, slots):
        body = {"pool": pool, "slots": slots, "include_deferred": False}
        self.patch(f"pools/{pool}", json=body).raise_for_status()

    def tasks(self, run):
        """By name. A part of a mapped task after its first is NAME/PART."""
        found = self.read(f"{run}/taskInstances", limit=100)["task_instances"]
        return {
            ti["task_id"] + (f"/{ti['map_index']}" if ti["map_index"] > 0 else ""): ti
            for ti in found
        }

    def log(self, run, task, attempt=1):
        ti = self.tasks(run)[task]
        path = f"{run}/taskInstances/{ti['task_id']}/logs/{attempt}"
        lines = self.read(path, map_index=ti["map_index"])["content"]
        return "\n".join(f"{line['event']} {line.get('error_detail', '')}" for line in lines)

    def succeeds(self, run):
        until(lambda: self.read(run)["state"] in ("success", "failed"))
        tasks = self.tasks(run)
        for name, task in tasks.items():
            assert task["state"] in ("success", "skipped"), self.log(run, name, task["try_number"])
        return tasks
