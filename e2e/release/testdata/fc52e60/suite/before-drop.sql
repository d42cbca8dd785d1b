DROP VIEW IF EXISTS big_spenders;
