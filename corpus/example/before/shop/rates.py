import json
from urllib.request import urlopen

SERVICE = "https://rates.example.com"


def fetch_rate(currency, timeout=5):
    with urlopen(f"{SERVICE}/{currency}", timeout=timeout) as response:
        return json.load(response)["rate"]
