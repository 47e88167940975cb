"""A django-oscar shop with a small catalogue. usage: oscar_shop.py FOLDER PORT, in Oscar's own Python."""

import sys
from pathlib import Path

import django
import oscar
from django.conf import settings
from django.core.management import call_command
from oscar import defaults

BOOKS = {
    "Fiction": {"The Silent Harbour": 12, "Winter Orchard": 9, "A Map of Ashes": 15},
    "Computing": {"Rust in Practice": 39, "Learning Databases": 31, "Small Models": 24},
}
FOLDER, PORT = Path(sys.argv[1]), sys.argv[2]
CONTEXT = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
    "oscar.apps.search.context_processors.search_form",
    "oscar.apps.checkout.context_processors.checkout",
    "oscar.core.context_processors.metadata",
]
settings.configure(
    **{name: value for name, value in vars(defaults).items() if name.isupper()},
    DEBUG=True,
    SECRET_KEY="benchmark",
    SITE_ID=1,
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    MEDIA_URL="/media/",
    MEDIA_ROOT=FOLDER,
    LOGIN_REDIRECT_URL="/accounts/",
    INSTALLED_APPS=oscar.INSTALLED_APPS + ["sorl.thumbnail"],
    EMAIL_BACKEND="django.core.mail.backends.dummy.EmailBackend",
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    AUTHENTICATION_BACKENDS=["oscar.apps.customer.auth_backends.EmailBackend"],
    HAYSTACK_CONNECTIONS={"default": {"ENGINE": "haystack.backends.simple_backend.SimpleEngine"}},
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": FOLDER / "shop.db"}},
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
        "oscar.apps.basket.middleware.BasketMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {"context_processors": CONTEXT},
        }
    ],
)
# Tables are made straight from the models, which takes a tenth of the migrations' time.
django.setup()
settings.MIGRATION_MODULES = {app.label: None for app in django.apps.apps.get_app_configs()}

from django.contrib.auth.models import User
from django.urls import include, path
from oscar.apps.catalogue.models import Category, Product, ProductClass
from oscar.apps.partner.models import Partner

urlpatterns = [
    path("i18n/", include("django.conf.urls.i18n")),
    path("", include(django.apps.apps.get_app_config("oscar").urls[0])),
]
call_command("migrate", run_syncdb=True, skip_checks=True, verbosity=0)
kind, partner = ProductClass.objects.create(name="Book"), Partner.objects.create(name="Store")
for shelf, books in BOOKS.items():
    category = Category.add_root(name=shelf)
    for title, price in books.items():
        book = Product.objects.create(title=title, product_class=kind, description=f"{shelf}.")
        book.categories.add(category)
        book.stockrecords.create(partner=partner, partner_sku=title, price=price, num_in_stock=20)
User.objects.create_user("ann", "ann@example.com", "tulip-42-red")
call_command("runserver", f"127.0.0.1:{PORT}", use_reloader=False, skip_checks=True)
