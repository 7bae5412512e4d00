"""`python -m mllab.health` fails unless the app on this computer answers. It is Docker's health check."""

import os
import sys
from http.client import HTTPConnection

if __name__ == "__main__":
    base = os.environ.get("STREAMLIT_SERVER_BASE_URL_PATH", "").strip("/")
    server = HTTPConnection("127.0.0.1", int(os.environ.get("STREAMLIT_SERVER_PORT", 8501)), timeout=10)
    server.request("GET", f"/{base}".rstrip("/") + "/_stcore/health")
    sys.exit(server.getresponse().read() != b"ok")
