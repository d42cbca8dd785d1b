SELECT 'the shop has no customers' WHERE NOT EXISTS (SELECT FROM customers);
