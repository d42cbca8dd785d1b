-- Seen 2 times.
\dataset select_orders ../data/select-orders.csv
\pick select_orders
select amount from orders where customer = ANY(:'customer_1');
