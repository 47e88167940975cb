#!/usr/bin/env bash
# Signs in to examples/shop.py and prints every page of its invoices as CSV. It needs no model.
#
#   examples/shop.py &
#   lopper launch --headless &
#   SHOP_PASSWORD=correct-horse examples/export_table.sh >invoices.csv
set -euo pipefail
shop=${1:-http://127.0.0.1:8765}

# A snapshot shows a control as its ref, its role and its name: `3 button Sign in`.
ref() { lopper snapshot | sed -n "s/^\([0-9]*\) $1.*/\1/p" | head -n 1; }

{
    lopper allow "$shop"
    lopper secret add password --site "$shop" --env SHOP_PASSWORD
    lopper open "$shop/login"
    lopper fill "$(ref 'textbox User')" ann
    lopper fill "$(ref 'textbox Password')" '{{secret:password}}'
    lopper click "$(ref 'button Sign in')"
    lopper wait Invoices --seconds 5
} >&2
lopper table --pages 20
