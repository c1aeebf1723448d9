#!/usr/bin/env python3
"""Serve all-MiniLM-L6-v2 on loopback with OpenAI's embeddings API, and print the address.

It needs `pip install onnxruntime 'tokenizers<1' huggingface_hub numpy`, and downloads the model's
ONNX copy from the Hugging Face hub on its first run.
"""

import argparse
import json
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256


class Server(HTTPServer):
    def __init__(self, port: int) -> None:
        self.tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        weights = hf_hub_download(MODEL, "onnx/model.onnx")
        self.model = onnxruntime.InferenceSession(weights, options)
        super().__init__(("127.0.0.1", port), Handler)

    def embed(self, text: str) -> list[float]:
        """The mean of the tokens' vectors, as the model was trained."""
        encoded = self.tokenizer.encode(text)
        tokens = [
            id_ for id_, real in zip(encoded.ids, encoded.attention_mask, strict=True) if real
        ]
        ids = np.array([tokens[:MAX_TOKENS]], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        return [float(value) for value in self.model.run(None, inputs)[0][0].mean(axis=0)]


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_POST(self) -> None:
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        vectors = map(self.server.embed, texts)
        data = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]
        body = json.dumps({"object": "list", "model": MODEL, "data": data}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=0)
    server = Server(parser.parse_args().port)
    print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main()
