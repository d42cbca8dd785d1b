-- only readers visit
SELECT reader FROM visits WHERE reader NOT IN (SELECT id FROM library.readers);
