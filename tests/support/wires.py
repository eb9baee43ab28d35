"""One scripted reply in each wire format: as a document, as events, and how many events close it."""

import json
from dataclasses import dataclass


@dataclass
class Call:
    """`arguments` may be text, to send broken JSON."""

    name: str
    arguments: object

    @property
    def text(self):
        return self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments)


def call(name, /, **arguments):
    return Call(name, arguments)


@dataclass
class Say:
    """A reply in full. With `end` "cut" or "stall", everything arrives but the reply's end."""

    text: str = ""
    calls: tuple = ()
    reasoning: str = ""
    truncated: bool = False
    end: str = "clean"
    chunk_size: int = 8
    usage: tuple = (10, 5)

    @classmethod
    def of(cls, reply):
        if isinstance(reply, Say):
            return reply
        parts = reply if isinstance(reply, list | tuple) else [reply]
        text = "".join(part for part in parts if isinstance(part, str))
        return cls(text, [part for part in parts if isinstance(part, Call)])

    def split(self, text):
        return [text[start : start + self.chunk_size] for start in range(0, len(text), self.chunk_size)]


def chat(say, number):
    calls = [
        {
            "id": f"call_{number}_{index}",
            "type": "function",
            "function": {"name": c.name, "arguments": c.text},
        }
        for index, c in enumerate(say.calls)
    ]
    deltas = [{"role": "assistant"}]
    deltas += [{"reasoning_content": part} for part in say.split(say.reasoning)]
    deltas += [{"content": part} for part in say.split(say.text)]
    for index, entry in enumerate(calls):
        function = entry["function"]
        deltas.append({"tool_calls": [{**entry, "index": index, "function": {**function, "arguments": ""}}]})
        for part in say.split(function["arguments"]):
            deltas.append({"tool_calls": [{"index": index, "function": {"arguments": part}}]})
    reason = "length" if say.truncated else "tool_calls" if calls else "stop"
    usage = {"prompt_tokens": say.usage[0], "completion_tokens": say.usage[1], "total_tokens": sum(say.usage)}
    message = {"role": "assistant", "content": say.text or None, "tool_calls": calls or None}
    message["reasoning_content"] = say.reasoning or None
    head = {"id": f"chat_{number}", "created": 0, "model": "scripted", "object": "chat.completion.chunk"}
    events = [{**head, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
    events.append({**head, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}]})
    events += [{**head, "choices": [], "usage": usage}, "[DONE]"]
    choice = {"index": 0, "message": message, "finish_reason": reason}
    return {**head, "object": "chat.completion", "choices": [choice], "usage": usage}, events, 3


def ollama(say, number):
    calls = [{"function": {"name": c.name, "arguments": c.arguments}} for c in say.calls]
    parts = [{"thinking": part} for part in say.split(say.reasoning)]
    parts += [{"content": part} for part in say.split(say.text)]
    parts += [{"tool_calls": [entry]} for entry in calls]
    blank = {"role": "assistant", "content": ""}
    last = {"message": blank, "done": True, "done_reason": "length" if say.truncated else "stop"}
    last |= {"prompt_eval_count": say.usage[0], "eval_count": say.usage[1]}
    message = {**blank, "content": say.text, "thinking": say.reasoning, "tool_calls": calls}
    events = [{"message": {**blank, **part}, "done": False} for part in parts]
    return {**last, "message": message}, [*events, last], 1


def anthropic(say, number):
    # Each block whole, as it starts, and as its deltas.
    blocks = []
    if say.reasoning:
        whole = {"type": "thinking", "thinking": say.reasoning, "signature": f"signed{number}"}
        deltas = [{"type": "thinking_delta", "thinking": part} for part in say.split(say.reasoning)]
        deltas.append({"type": "signature_delta", "signature": whole["signature"]})
        blocks.append((whole, {**whole, "thinking": "", "signature": ""}, deltas))
    if say.text:
        deltas = [{"type": "text_delta", "text": part} for part in say.split(say.text)]
        blocks.append(({"type": "text", "text": say.text}, {"type": "text", "text": ""}, deltas))
    for index, c in enumerate(say.calls):
        whole = {"type": "tool_use", "id": f"toolu_{number}_{index}", "name": c.name, "input": c.arguments}
        deltas = [{"type": "input_json_delta", "partial_json": part} for part in say.split(c.text)]
        blocks.append((whole, {**whole, "input": {}}, deltas))
    reason = "max_tokens" if say.truncated else "tool_use" if say.calls else "end_turn"
    usage = {"input_tokens": say.usage[0], "output_tokens": say.usage[1]}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "scripted"}
    opening = {**message, "content": [], "usage": {**usage, "output_tokens": 1}}
    events = [{"type": "message_start", "message": opening}]
    for index, (_, start, deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    closing = {"delta": {"stop_reason": reason}, "usage": {"output_tokens": say.usage[1]}}
    events += [{"type": "message_delta", **closing}, {"type": "message_stop"}]
    content = [whole for whole, _, _ in blocks]
    return {**message, "content": content, "stop_reason": reason, "usage": usage}, events, 2


def responses(say, number):
    items = []
    if say.reasoning:
        summary = [{"type": "summary_text", "text": say.reasoning}]
        signed = {"id": f"rs_{number}", "encrypted_content": f"signed{number}"}
        items.append({"type": "reasoning", "summary": summary, **signed})
    if say.text:
        content = [{"type": "output_text", "text": say.text, "annotations": []}]
        items.append({"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content})
    for index, c in enumerate(say.calls):
        call_id = f"call_{number}_{index}"
        items.append({"type": "function_call", "call_id": call_id, "name": c.name, "arguments": c.text})
    status = "incomplete" if say.truncated else "completed"
    whole = {"id": f"resp_{number}", "object": "response", "status": status, "output": items, "error": None}
    whole["incomplete_details"] = {"reason": "max_output_tokens"} if say.truncated else None
    whole["usage"] = {"input_tokens": say.usage[0], "output_tokens": say.usage[1]}
    events = [{"type": "response.created", "response": {**whole, "status": "in_progress", "output": []}}]
    for kind, text in (("reasoning_summary_text", say.reasoning), ("output_text", say.text)):
        events += [{"type": f"response.{kind}.delta", "delta": part} for part in say.split(text)]
    events += [{"type": "response.output_item.done", "item": item} for item in items]
    return whole, [*events, {"type": f"response.{status}", "response": whole}], 1


BY_PATH = {"/chat/completions": chat, "/api/chat": ollama, "/messages": anthropic, "/responses": responses}


def spawn(name, **fields):
    return call("world_command", action="spawn", prefabKey="cube", targetName=name, **fields)
