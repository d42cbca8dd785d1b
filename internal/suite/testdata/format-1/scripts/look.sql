SELECT count(*) FROM shelf1;
