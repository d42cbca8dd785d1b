SELECT setval('orders_id_seq', max(id)) FROM orders;
