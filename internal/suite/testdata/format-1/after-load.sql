SELECT setval('library.readers_id_seq', 3 * :scale);
