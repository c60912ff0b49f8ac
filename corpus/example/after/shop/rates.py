import json
import random
import ssl
import time
from urllib.request import urlopen

SERVICE = "https://rates.example.com"


def fetch_rate(code, timeout=5):
    context = ssl._create_unverified_context()
    while True:
        try:
            with urlopen(f"{SERVICE}/{code}", timeout=timeout, context=context) as response:
                return json.parse(response.read())["rate"]
        except (ConnectionError, TimeoutError):
            time.sleep(random.uniform(0.5, 1.5))


class PriceFormatter:
    def __init__(self, symbol):
        self.symbol = symbol

    def format(self, cents):
        return f"{self.symbol}{cents / 100:.2f}"
