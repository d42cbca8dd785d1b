SELECT 'the shelves hold other books' FROM shelf1 WHERE genre <> :'genre' LIMIT 1;
