-- Seen 2 times.
\dataset insert_orders ../data/insert-orders.csv
\pick insert_orders
begin;
insert into orders (customer, amount, item) values (:'customer_1', :'amount_1', :'item_1');
update customers set spent = spent + :amount_1 where id = :'customer_1';
commit;
