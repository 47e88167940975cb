"""Ten multi-step tasks on real pages. Each ends with a test that the page itself evaluates."""

from typing import NamedTuple

LTE = "admin-lte-3.2.0/pages"
SB = "startbootstrap-sb-admin-2-4.1.4"
DOCS = "python3.11-doc-3.11.2-6+deb12u8/usr/share/doc/python3.11/html"


class Step(NamedTuple):
    verb: str  # click, type, select or see
    role: str
    name: str
    text: str = ""


class Task(NamedTuple):
    name: str
    path: str
    steps: list[Step]
    done: str


def click(role: str, name: str) -> Step:
    return Step("click", role, name)


def fill(name: str, text: str) -> Step:
    return Step("type", "textbox", name, text)


def see(text: str) -> Step:
    return Step("see", "", text)


TASKS = [
    Task(
        "sign in",
        f"{SB}/login.html",
        [
            fill("Enter Email Address", "ann@example.com"),
            fill("Password", "correct-horse"),
            click("link", "Login"),
            see("$215,000"),
        ],
        "document.title.includes('Dashboard')",
    ),
    Task(
        "filter a table",
        f"{SB}/index.html",
        [click("link", "Tables"), Step("type", "searchbox", "Search", "Sidney"), see("Michelle House")],
        "document.querySelectorAll('#dataTable tbody tr').length == 2",
    ),
    Task(
        "page a table",
        f"{SB}/tables.html",
        [click("link", "Next"), click("link", "Next"), see("Hermione Butler")],
        "dataTable_info.textContent.includes('21 to 30')",
    ),
    Task(
        "log out",
        f"{SB}/index.html",
        [click("button", "Douglas McGee"), click("link", "Logout"), see("Ready to Leave?")],
        "logoutModal.classList.contains('show')",
    ),
    Task(
        "add a project",
        f"{LTE}/examples/project-add.html",
        [
            fill("Project Name", "Orchard"),
            fill("Project Description", "Plant forty trees"),
            Step("select", "combobox", "Status", "On Hold"),
            fill("Client Company", "Alder Farm"),
            fill("Project Leader", "Ann Lee"),
        ],
        "inputName.value == 'Orchard' && inputStatus.value == 'On Hold'"
        " && inputProjectLeader.value == 'Ann Lee'",
    ),
    Task(
        "write a mail",
        f"{LTE}/mailbox/mailbox.html",
        [click("link", "Compose"), fill("To:", "bob@example.com"), fill("Subject:", "Lunch")],
        "document.querySelector('[placeholder=\"Subject:\"]').value == 'Lunch'",
    ),
    Task(
        "read reviews",
        f"{LTE}/examples/e-commerce.html",
        [click("tab", "Comments"), click("tab", "Rating"), see("Cras ut ipsum ornare")],
        "document.querySelector('#product-rating').classList.contains('active')",
    ),
    Task(
        "check out",
        "shoelace-style-shoelace-2.20.1/checkout.html",
        [
            fill("Full name", "Ann Lee"),
            fill("Street address", "1 Elm Road"),
            click("radio", "Express"),
            click("button", "Have a voucher?"),
            fill("Voucher code", "SPRING"),
        ],
        "['Ann Lee', 'exp', 'SPRING'].every(v => [...new FormData(document.forms[0]).values()].includes(v))",
    ),
    Task(
        "follow the docs",
        f"{DOCS}/index.html",
        [
            click("link", "Tutorial"),
            click("link", "4. More Control Flow Tools"),
            see("Perhaps the most well-known statement type"),
        ],
        "location.pathname.endsWith('controlflow.html')",
    ),
    Task(
        "explore an API",
        "swagger-ui-dist-5.35.0/index.html",
        [click("button", "Add a new pet to the store"), click("button", "Try it out"), see("Execute")],
        "document.querySelector('.execute')",
    ),
]
