"""A shop on Django's ORM: sign-ups, carts, a checkout with stock, and a queue of shipments.

usage: shop.py setup
       shop.py run SESSIONS SECONDS PAUSE_MS

The PG* variables name the database.
"""

import os
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import django
from django.apps import AppConfig
from django.conf import settings


class Shop(AppConfig):
    name = "__main__"
    label = "shop"


settings.configure(
    INSTALLED_APPS=["__main__.Shop"],
    DATABASES={"default": {"ENGINE": "django.db.backends.postgresql", "NAME": os.environ["PGDATABASE"]}},
    DEFAULT_AUTO_FIELD="django.db.models.BigAutoField",
    USE_TZ=True,
)
django.setup()

from django.db import IntegrityError, connection, models, transaction
from django.db.models import F, Sum
from django.utils import timezone

PRODUCTS = 60
CUSTOMERS = 200


class Customer(models.Model):
    email = models.CharField(max_length=80, unique=True)
    password = models.CharField(max_length=80)
    points = models.IntegerField(default=0)
    version = models.IntegerField(default=0)


class Product(models.Model):
    name = models.CharField(max_length=80)
    price = models.DecimalField(max_digits=8, decimal_places=2)
    stock = models.PositiveIntegerField()


class Cart(models.Model):
    customer = models.ForeignKey(Customer, models.CASCADE)


class CartItem(models.Model):
    cart = models.ForeignKey(Cart, models.CASCADE)
    product = models.ForeignKey(Product, models.PROTECT)
    quantity = models.IntegerField()


class Order(models.Model):
    customer = models.ForeignKey(Customer, models.PROTECT)
    status = models.CharField(max_length=10, default="paid")
    placed = models.DateTimeField(default=timezone.now)


class OrderLine(models.Model):
    order = models.ForeignKey(Order, models.CASCADE)
    product = models.ForeignKey(Product, models.PROTECT)
    quantity = models.IntegerField()
    price = models.DecimalField(max_digits=8, decimal_places=2)


class Job(models.Model):
    order = models.OneToOneField(Order, models.CASCADE)
    payload = models.JSONField()


class Shipment(models.Model):
    order = models.OneToOneField(Order, models.CASCADE)


class OutOfStock(Exception):
    pass


def setup():
    with connection.schema_editor() as editor:
        for model in (Customer, Product, Cart, CartItem, Order, OrderLine, Job, Shipment):
            editor.create_model(model)
    Product.objects.bulk_create(Product(name=f"item {n}", price=n + 0.5, stock=15) for n in range(PRODUCTS))
    Customer.objects.bulk_create(Customer(email=f"c{n}@example.com", password="x") for n in range(CUSTOMERS))


def browse(rng):
    list(Product.objects.filter(stock__gt=0, price__gte=rng.randrange(PRODUCTS)).order_by("price")[:10])
    list(Order.objects.filter(customer_id=rng.randint(1, CUSTOMERS)).annotate(items=Sum("orderline__quantity")))


def sign_up(rng):
    """Some addresses are taken. The savepoint lets the transaction go on."""
    email = f"c{rng.randrange(5 * CUSTOMERS)}@example.com"
    with transaction.atomic():
        try:
            with transaction.atomic():
                customer = Customer.objects.create(email=email, password=f"hash{rng.getrandbits(64):x}")
        except IntegrityError:
            customer = Customer.objects.get(email=email)
        Cart.objects.create(customer=customer)


def buy(rng):
    cart = Cart.objects.create(customer_id=rng.randint(1, CUSTOMERS))
    for product in rng.sample(range(1, PRODUCTS + 1), rng.randint(1, 3)):
        CartItem.objects.create(cart=cart, product_id=product, quantity=rng.randint(1, 4))
    try:
        check_out(cart)
    except OutOfStock as missing:
        Product.objects.filter(id=missing.args[0]).update(stock=F("stock") + 25)


@transaction.atomic
def check_out(cart):
    wanted = {item.product_id: item.quantity for item in cart.cartitem_set.all()}
    order = Order.objects.create(customer_id=cart.customer_id)
    lines = []
    for product in Product.objects.select_for_update(no_key=True).filter(id__in=wanted).order_by("id"):
        if product.stock < wanted[product.id]:
            raise OutOfStock(product.id)
        product.stock = F("stock") - wanted[product.id]
        product.save(update_fields=["stock"])
        lines.append(OrderLine(order=order, product=product, quantity=wanted[product.id], price=product.price))
    OrderLine.objects.bulk_create(lines)
    Job.objects.create(order=order, payload={"lines": len(lines), "note": "it's paid"})
    cart.delete()


def award_points(rng):
    """A few customers get all the points, so that some version checks fail."""
    customer = Customer.objects.get(id=rng.randint(1, 8))
    Customer.objects.filter(id=customer.id, version=customer.version).update(
        points=customer.points + 5, version=customer.version + 1
    )


@transaction.atomic
def ship(_rng):
    job = Job.objects.select_for_update(skip_locked=True).order_by("id").first()
    if job:
        Order.objects.filter(id=job.order_id, status="paid").update(status="shipped")
        Shipment.objects.create(order_id=job.order_id)
        job.delete()


def export(_rng):
    """iterator() reads through a cursor on the server."""
    for _ in Product.objects.order_by("id").iterator(chunk_size=25):
        pass


WEIGHTS = {browse: 25, sign_up: 10, buy: 25, award_points: 14, ship: 25, export: 1}


def run(sessions, seconds, pause_ms):
    deadline = time.monotonic() + seconds

    def session(seed):
        rng = random.Random(seed)
        while time.monotonic() < deadline:
            rng.choices(list(WEIGHTS), WEIGHTS.values())[0](rng)
            time.sleep(rng.uniform(0, 2 * pause_ms) / 1000)
        connection.close()

    with ThreadPoolExecutor(sessions) as pool:
        list(pool.map(session, range(sessions)))


if sys.argv[1] == "setup":
    setup()
else:
    run(*map(int, sys.argv[2:]))
