"""Works out invoices. SPEC.md has the rules."""


def invoice_totals(lines, credit_note=False):
    sign = -1 if credit_note else 1
    nets = []
    taxable = {}
    for line in lines:
        quantity, rate = float(line["quantity"]), float(line["tax_rate"])
        discount = float(line.get("discount", "0"))
        if quantity <= 0 or rate < 0 or not 0 <= discount <= 100:
            raise ValueError(f"bad invoice line: {line}")
        net = sign * round(quantity * line["unit_cents"] * (100 - discount) / 100)
        nets.append(net)
        taxable[rate] = taxable.get(rate, 0) + net
    tax = {f"{rate:g}": round(net * rate / 100) for rate, net in taxable.items()}
    return {"lines": nets, "net": sum(nets), "tax": tax, "total": sum(nets) + sum(tax.values())}
