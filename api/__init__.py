"""The HTTP API and the page that `precog serve` offers.

Start at `app.create_app`; `server` listens and runs it. A request passes the checks in `guard`, has its body read by
`bodies`, reaches one of the `routes`, and does its work in one of the `lanes`. `errors` gives every failure one shape.
"""
