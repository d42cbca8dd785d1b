SELECT concat(name, ' has no index; if its load was cut short, finish it with step p of bench-init')
FROM unnest(ARRAY['tpcc_item', 'tpcc_stock', 'tpcc_customer', 'tpcc_orders', 'tpcc_new_order', 'tpcc_order_line']) AS name
WHERE NOT EXISTS (SELECT 1 FROM pg_catalog.pg_index WHERE indrelid = name::regclass)
LIMIT 1;
