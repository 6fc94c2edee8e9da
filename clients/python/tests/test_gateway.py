"""The providers' own Python clients, through the gateway."""

from collections.abc import Callable
from typing import Any

import anthropic
import openai
import pytest

EMAIL = "ida@example.org"
Answer = tuple[str, list[Any]]


def chat(url: str, prompt: str, tools: list[str], streamed: bool) -> Answer:
    completions = openai.OpenAI(base_url=f"{url}/v1", api_key="key").chat.completions
    request: Any = {"model": "mock", "messages": [{"role": "user", "content": prompt}]}
    request["tools"] = [{"type": "function", "function": {"name": name, "strict": True}} for name in tools]
    if streamed:
        with completions.stream(**request) as stream:
            reply: Any = stream.get_final_completion()
    else:
        reply = completions.create(**request)
    message = reply.choices[0].message
    return message.content or "", [call.function.arguments for call in message.tool_calls or []]


def responses(url: str, prompt: str, tools: list[str], streamed: bool) -> Answer:
    api = openai.OpenAI(base_url=f"{url}/v1", api_key="key").responses
    request: Any = {"model": "mock", "input": prompt, "tools": [{"type": "function", "name": name} for name in tools]}
    if streamed:
        with api.stream(**request) as stream:
            reply: Any = stream.get_final_response()
    else:
        reply = api.create(**request)
    return reply.output_text, [item.arguments for item in reply.output if item.type == "function_call"]


def messages(url: str, prompt: str, tools: list[str], streamed: bool) -> Answer:
    api = anthropic.Anthropic(base_url=url, api_key="key").messages
    request: Any = {"model": "mock", "max_tokens": 100, "messages": [{"role": "user", "content": prompt}]}
    request["tools"] = [{"name": name, "input_schema": {"type": "object"}} for name in tools]
    if streamed:
        with api.stream(**request) as stream:
            reply: Any = stream.get_final_message()
    else:
        reply = api.create(**request)
    text = "".join(block.text for block in reply.content if block.type == "text")
    return text, [str(block.input) for block in reply.content if block.type == "tool_use"]


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("ask", [chat, responses, messages])
def test_contract(gateway: str, ask: Callable[[str, str, list[str], bool], Answer], streamed: bool) -> None:
    prompt = f"I am {EMAIL}"
    assert ask(gateway, prompt, [], streamed) == (f"Hello {EMAIL}. I saw a placeholder.", [])
    assert EMAIL in ask(gateway, prompt, ["find_user"], streamed)[1][0]
    for tool, outcome in [("drop_table", "was denied"), ("refund", "needs approval")]:
        text, calls = ask(gateway, prompt, [tool], streamed)
        assert (outcome in text, calls) == (True, [])
    with pytest.raises((openai.PermissionDeniedError, anthropic.PermissionDeniedError), match="banSubstrings"):
        ask(gateway, "the codename", [], streamed)
