"""A visitor who speaks Streamlit's own protocol: a real load on the server, with no browser."""

import json
import re
import time
import urllib.request
import uuid

import pandas as pd
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect


class Visitor:
    def __init__(self, url: str, page: str = "regression") -> None:
        self._url, self._page = url, page
        address = url.replace("http", "ws") + "/_stcore/stream"
        self._socket = connect(address, subprotocols=["streamlit"], max_size=None, proxy=None).__enter__()
        self._upload = self._refresh = None
        self._script = ""
        self._run()

    def upload(self, content: bytes) -> None:
        widget = self._all("file_uploader")[0].id
        request = BackMsg()
        request.file_urls_request.MergeFrom(type(request.file_urls_request)(file_names=["table.csv"]))
        request.file_urls_request.session_id = self._session
        self._socket.send(request.SerializeToString())
        while not (message := self._receive()).HasField("file_urls_response"):
            pass
        urls, edge = message.file_urls_response.file_urls[0], uuid.uuid4().hex
        head = f'--{edge}\r\nContent-Disposition: form-data; name="file"; filename="table.csv"\r\n\r\n'
        put = urllib.request.Request(
            self._url + urls.upload_url,
            head.encode() + content + f"\r\n--{edge}--\r\n".encode(),
            {"Content-Type": f"multipart/form-data; boundary={edge}"},
            method="PUT",
        )
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(put).close()
        self._upload = widget, urls
        self._run()

    def press(self, label: str) -> None:
        self._run(pressed=next(button.id for button in self._all("button") if button.label == label))

    def leaderboard(self) -> pd.Series:
        """The ranking scores by model id. It asks for news as often as a browser would, until the end."""
        while self._refresh:
            time.sleep(self._refresh.interval)
            self._run(fragment=self._refresh.fragment_id)
        (board,) = (one.json for one in self._all("bidi_component") if "mllab-board" in one.json)
        scores = re.findall(r'data-model="(\w+)".*?</td><td>(.*?)</td>', json.loads(board))
        return pd.Series({id: float(score.replace(",", "")) for id, score in scores})

    def compare(self, content: bytes) -> tuple[pd.Series, float]:
        self.upload(content)
        start = time.perf_counter()
        self.press("Compare")
        return self.leaderboard(), time.perf_counter() - start

    def errors(self) -> str:
        return " ".join(alert.body for alert in self._all("alert") if alert.format == alert.ERROR)

    def leave(self) -> None:
        self._socket.close()

    def _all(self, kind: str) -> list:
        return [getattr(element, kind) for element in self._elements if element.WhichOneof("type") == kind]

    def _receive(self) -> ForwardMsg:
        return ForwardMsg.FromString(self._socket.recv(300))

    def _run(self, pressed: str = "", fragment: str = "") -> None:
        request = BackMsg()
        state = request.rerun_script
        state.page_name, state.fragment_id, state.is_auto_rerun = self._page, fragment, bool(fragment)
        state.page_script_hash = self._script
        if self._upload:
            files = state.widget_states.widgets.add(id=self._upload[0]).file_uploader_state_value
            files.uploaded_file_info.add(name="table.csv", file_id=self._upload[1].file_id)
        if pressed:
            state.widget_states.widgets.add(id=pressed, trigger_value=True)
        self._socket.send(request.SerializeToString())
        self._elements, refresh = [], None
        while True:
            message = self._receive()
            match message.WhichOneof("type"):
                case "new_session":
                    self._session = message.new_session.initialize.session_id
                case "navigation":
                    self._script = message.navigation.page_script_hash
                case "delta":
                    self._elements.append(message.delta.new_element)
                case "auto_rerun":
                    refresh = message.auto_rerun
                case "script_finished" if message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                    self._elements, refresh = [], None
                case "script_finished":
                    if message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:  # the whole page
                        self._refresh = refresh
                    return
