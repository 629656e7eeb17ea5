version: 1.0.0
type: Dashboard
