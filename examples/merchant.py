"""A shopkeeper who checks the stock before quoting a price, and remembers the customer.

    python examples/merchant.py "What do you have?" "I'll take the sword."

It uses the model that `coreai doctor` finds.
"""

import sys

import coreai_addon as coreai

STOCK = [
    {"name": "Iron Sword", "type": "weapon", "quantity": 3, "price": 50},
    {"name": "Health Potion", "type": "consumable", "quantity": 10, "price": 25},
    {"name": "Leather Armor", "type": "armor", "quantity": 1, "price": 100},
]


def sell(item: str, quantity: int = 1) -> str:
    for goods in STOCK:
        if goods["name"].casefold() == item.casefold() and 0 < quantity <= goods["quantity"]:
            goods["quantity"] -= quantity
            return f"Sold for {goods['price'] * quantity} coins."
    raise coreai.ToolError(f"{quantity} of {item!r} are not in stock. Check the inventory.")


def main() -> None:
    merchant = (
        coreai.AgentBuilder.from_role("Merchant")
        .with_project("merchant-example")
        .with_inventory(lambda: STOCK)
        .with_action("sell", "Hand goods over, once the customer has agreed to buy.", sell)
        .build()
    )
    for words in sys.argv[1:] or ["What do you have?", "I'll take the sword."]:
        print(f"Player: {words}")
        for event in merchant.stream(words):
            match event:
                case coreai.Text(text):
                    print(text, end="", flush=True)
                case coreai.CallFinished(call):
                    print(f"[{call.name}: {'ok' if call else call.result}]")
                case coreai.Done(reply):
                    print(reply.error or "")


if __name__ == "__main__":
    try:
        main()
    except coreai.CoreAIError as error:
        sys.exit(str(error))
