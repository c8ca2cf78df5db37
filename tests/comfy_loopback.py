"""A server on 127.0.0.1 that answers as ComfyUI does. Like the older ones, it interrupts whichever job is running."""

import asyncio
import io
import socket
import threading
from contextlib import suppress
from uuid import uuid4

import uvicorn
from fastapi import FastAPI, Request, Response, UploadFile, WebSocket, WebSocketDisconnect
from fastapi.responses import JSONResponse
from PIL import Image

from critic.images import encode
from tests.fakes import disc

STEPS = 3


class ComfyLoopback:
    def __init__(self):
        self.reset()
        self._socket = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}"
        self._server = uvicorn.Server(uvicorn.Config(self._app(), log_level="critical", timeout_graceful_shutdown=1))
        self._thread = threading.Thread(target=self._server.run, args=[[self._socket]], daemon=True)

    def reset(self):
        self.lacks, self.models, self.sockets = set(), {"house.safetensors"}, True
        self.failure, self.hangs = None, False  # A node's exception; whether a job runs until it is interrupted.
        self.sent, self.uploads, self.interrupted = [], [], []
        self.running, self.pending, self.history = [], [], {}
        self._clients, self._files, self._tasks = {}, {}, []

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._server.should_exit = True
        self._thread.join()

    async def _execute(self, id, workflow, client):
        async def tell(kind, **data):
            with suppress(KeyError, RuntimeError, WebSocketDisconnect):
                await self._clients[client].send_json({"type": kind, "data": data | {"prompt_id": id}})
                if kind == "progress":  # A preview of over 64 KB, as real ones are.
                    noise = encode(Image.effect_noise((300, 300), 90).convert("RGB"))
                    await self._clients[client].send_bytes(b"\0\0\0\1\0\0\0\2" + noise)

        while self.running and id in self.pending:
            await asyncio.sleep(0.01)
        if id not in self.pending:
            return
        self.pending.remove(id)
        self.running.append(id)
        await tell("execution_start")
        await asyncio.sleep(0.05)
        for step in range(1, STEPS + 1):
            await tell("progress", value=step, max=STEPS)
        while self.hangs and id in self.running and id not in self.interrupted:
            await asyncio.sleep(0.01)
        if id in self.running:
            self.history[id] = self._record(id, workflow)
            self.running.remove(id)
            await tell("executing", node=None)

    def _record(self, id, workflow):
        if id in self.interrupted or self.failure:
            error = {"node_id": "3", "node_type": "KSampler", "exception_message": self.failure}
            ending = "execution_error" if self.failure else "execution_interrupted"
            return {"outputs": {}, "status": {"status_str": "error", "messages": [[ending, error]]}}
        sizes = [(n["inputs"]["width"], n["inputs"]["height"]) for n in workflow.values() if "width" in n["inputs"]]
        self._files[id] = encode(disc(size=sizes[0] if sizes else (64, 64)))
        saved = {"images": [{"filename": id, "subfolder": "", "type": "output"}]}
        outputs = {name: saved for name, node in workflow.items() if node["class_type"] == "SaveImage"}
        return {"outputs": outputs, "status": {"status_str": "success", "messages": []}}

    def _app(self):
        app = FastAPI()
        app.get("/system_stats")(lambda: {"system": {}, "devices": []})
        app.get("/object_info/{name}")(lambda name: {} if name in self.lacks else {name: {"input": {}}})
        app.get("/history/{id}")(lambda id: {id: self.history[id]} if id in self.history else {})
        app.get("/view")(lambda filename: Response(self._files[filename]))

        @app.get("/queue")
        async def queue():
            return {"queue_running": list(enumerate(self.running)), "queue_pending": list(enumerate(self.pending))}

        @app.post("/queue")
        async def delete(request: Request):
            gone = (await request.json())["delete"]
            self.pending = [id for id in self.pending if id not in gone]

        @app.post("/interrupt")
        async def interrupt():
            self.interrupted += self.running

        @app.post("/upload/image")
        async def upload(image: UploadFile):
            self.uploads.append(Image.open(io.BytesIO(await image.read())))
            return {"name": image.filename, "subfolder": "", "type": "temp"}

        @app.post("/prompt")
        async def prompt(request: Request):
            body = await request.json()
            for id, node in body["prompt"].items():
                if (model := node["inputs"].get("ckpt_name")) and model not in self.models:
                    facts = {"input_name": "ckpt_name", "received_value": model}
                    errors = [{"type": "value_not_in_list", "message": "Value not in list", "extra_info": facts}]
                    refusal = {id: {"class_type": node["class_type"], "errors": errors}}
                    return JSONResponse({"error": {"message": "Failed validation"}, "node_errors": refusal}, 400)
            self.sent.append(body["prompt"])
            self.pending.append(id := str(uuid4()))
            self._tasks.append(asyncio.create_task(self._execute(id, body["prompt"], body.get("client_id"))))
            return {"prompt_id": id, "number": len(self.sent), "node_errors": {}}

        @app.websocket("/ws")
        async def listen(client: WebSocket, clientId: str):
            if self.sockets:
                self._clients[clientId] = client
                await client.accept()
                await client.send_json({"type": "status", "data": {"sid": clientId}})
                await client.receive()

        return app
