-- The database of django.log.zst, as it was when that log began.
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.shop_cart (
    id bigint NOT NULL,
    customer_id bigint NOT NULL
);
CREATE SEQUENCE public.shop_cart_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.shop_cart_id_seq OWNED BY public.shop_cart.id;
CREATE TABLE public.shop_cartitem (
    id bigint NOT NULL,
    cart_id bigint NOT NULL,
    product_id bigint NOT NULL,
    quantity integer NOT NULL
);
CREATE SEQUENCE public.shop_cartitem_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.shop_cartitem_id_seq OWNED BY public.shop_cartitem.id;
CREATE TABLE public.shop_customer (
    id bigint NOT NULL,
    email character varying(80) NOT NULL,
    password character varying(80) NOT NULL,
    points integer NOT NULL,
    version integer NOT NULL
);
CREATE SEQUENCE public.shop_customer_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.shop_customer_id_seq OWNED BY public.shop_customer.id;
CREATE TABLE public.shop_job (
    id bigint NOT NULL,
    order_id bigint NOT NULL,
    payload jsonb NOT NULL
);
CREATE SEQUENCE public.shop_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.shop_job_id_seq OWNED BY public.shop_job.id;
CREATE TABLE public.shop_order (
    id bigint NOT NULL,
    customer_id bigint NOT NULL,
    status character varying(10) NOT NULL,
    placed timestamp with time zone NOT NULL
);
CREATE SEQUENCE public.shop_order_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.shop_order_id_seq OWNED BY public.shop_order.id;
CREATE TABLE public.shop_orderline (
    id bigint NOT NULL,
    order_id bigint NOT NULL,
    product_id bigint NOT NULL,
    quantity integer NOT NULL,
    price numeric(8,2) NOT NULL
);
CREATE SEQUENCE public.shop_orderline_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.shop_orderline_id_seq OWNED BY public.shop_orderline.id;
CREATE TABLE public.shop_product (
    id bigint NOT NULL,
    name character varying(80) NOT NULL,
    price numeric(8,2) NOT NULL,
    stock integer NOT NULL,
    CONSTRAINT shop_product_stock_check CHECK ((stock >= 0))
);
CREATE SEQUENCE public.shop_product_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.shop_product_id_seq OWNED BY public.shop_product.id;
CREATE TABLE public.shop_shipment (
    id bigint NOT NULL,
    order_id bigint NOT NULL
);
CREATE SEQUENCE public.shop_shipment_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.shop_shipment_id_seq OWNED BY public.shop_shipment.id;
ALTER TABLE ONLY public.shop_cart ALTER COLUMN id SET DEFAULT nextval('public.shop_cart_id_seq'::regclass);
ALTER TABLE ONLY public.shop_cartitem ALTER COLUMN id SET DEFAULT nextval('public.shop_cartitem_id_seq'::regclass);
ALTER TABLE ONLY public.shop_customer ALTER COLUMN id SET DEFAULT nextval('public.shop_customer_id_seq'::regclass);
ALTER TABLE ONLY public.shop_job ALTER COLUMN id SET DEFAULT nextval('public.shop_job_id_seq'::regclass);
ALTER TABLE ONLY public.shop_order ALTER COLUMN id SET DEFAULT nextval('public.shop_order_id_seq'::regclass);
ALTER TABLE ONLY public.shop_orderline ALTER COLUMN id SET DEFAULT nextval('public.shop_orderline_id_seq'::regclass);
ALTER TABLE ONLY public.shop_product ALTER COLUMN id SET DEFAULT nextval('public.shop_product_id_seq'::regclass);
ALTER TABLE ONLY public.shop_shipment ALTER COLUMN id SET DEFAULT nextval('public.shop_shipment_id_seq'::regclass);
COPY public.shop_cart (id, customer_id) FROM stdin;
\.
COPY public.shop_cartitem (id, cart_id, product_id, quantity) FROM stdin;
\.
COPY public.shop_customer (id, email, password, points, version) FROM stdin;
1	c0@example.com	x	0	0
2	c1@example.com	x	0	0
3	c2@example.com	x	0	0
4	c3@example.com	x	0	0
5	c4@example.com	x	0	0
6	c5@example.com	x	0	0
7	c6@example.com	x	0	0
8	c7@example.com	x	0	0
9	c8@example.com	x	0	0
10	c9@example.com	x	0	0
11	c10@example.com	x	0	0
12	c11@example.com	x	0	0
13	c12@example.com	x	0	0
14	c13@example.com	x	0	0
15	c14@example.com	x	0	0
16	c15@example.com	x	0	0
17	c16@example.com	x	0	0
18	c17@example.com	x	0	0
19	c18@example.com	x	0	0
20	c19@example.com	x	0	0
21	c20@example.com	x	0	0
22	c21@example.com	x	0	0
23	c22@example.com	x	0	0
24	c23@example.com	x	0	0
25	c24@example.com	x	0	0
26	c25@example.com	x	0	0
27	c26@example.com	x	0	0
28	c27@example.com	x	0	0
29	c28@example.com	x	0	0
30	c29@example.com	x	0	0
31	c30@example.com	x	0	0
32	c31@example.com	x	0	0
33	c32@example.com	x	0	0
34	c33@example.com	x	0	0
35	c34@example.com	x	0	0
36	c35@example.com	x	0	0
37	c36@example.com	x	0	0
38	c37@example.com	x	0	0
39	c38@example.com	x	0	0
40	c39@example.com	x	0	0
41	c40@example.com	x	0	0
42	c41@example.com	x	0	0
43	c42@example.com	x	0	0
44	c43@example.com	x	0	0
45	c44@example.com	x	0	0
46	c45@example.com	x	0	0
47	c46@example.com	x	0	0
48	c47@example.com	x	0	0
49	c48@example.com	x	0	0
50	c49@example.com	x	0	0
51	c50@example.com	x	0	0
52	c51@example.com	x	0	0
53	c52@example.com	x	0	0
54	c53@example.com	x	0	0
55	c54@example.com	x	0	0
56	c55@example.com	x	0	0
57	c56@example.com	x	0	0
58	c57@example.com	x	0	0
59	c58@example.com	x	0	0
60	c59@example.com	x	0	0
61	c60@example.com	x	0	0
62	c61@example.com	x	0	0
63	c62@example.com	x	0	0
64	c63@example.com	x	0	0
65	c64@example.com	x	0	0
66	c65@example.com	x	0	0
67	c66@example.com	x	0	0
68	c67@example.com	x	0	0
69	c68@example.com	x	0	0
70	c69@example.com	x	0	0
71	c70@example.com	x	0	0
72	c71@example.com	x	0	0
73	c72@example.com	x	0	0
74	c73@example.com	x	0	0
75	c74@example.com	x	0	0
76	c75@example.com	x	0	0
77	c76@example.com	x	0	0
78	c77@example.com	x	0	0
79	c78@example.com	x	0	0
80	c79@example.com	x	0	0
81	c80@example.com	x	0	0
82	c81@example.com	x	0	0
83	c82@example.com	x	0	0
84	c83@example.com	x	0	0
85	c84@example.com	x	0	0
86	c85@example.com	x	0	0
87	c86@example.com	x	0	0
88	c87@example.com	x	0	0
89	c88@example.com	x	0	0
90	c89@example.com	x	0	0
91	c90@example.com	x	0	0
92	c91@example.com	x	0	0
93	c92@example.com	x	0	0
94	c93@example.com	x	0	0
95	c94@example.com	x	0	0
96	c95@example.com	x	0	0
97	c96@example.com	x	0	0
98	c97@example.com	x	0	0
99	c98@example.com	x	0	0
100	c99@example.com	x	0	0
101	c100@example.com	x	0	0
102	c101@example.com	x	0	0
103	c102@example.com	x	0	0
104	c103@example.com	x	0	0
105	c104@example.com	x	0	0
106	c105@example.com	x	0	0
107	c106@example.com	x	0	0
108	c107@example.com	x	0	0
109	c108@example.com	x	0	0
110	c109@example.com	x	0	0
111	c110@example.com	x	0	0
112	c111@example.com	x	0	0
113	c112@example.com	x	0	0
114	c113@example.com	x	0	0
115	c114@example.com	x	0	0
116	c115@example.com	x	0	0
117	c116@example.com	x	0	0
118	c117@example.com	x	0	0
119	c118@example.com	x	0	0
120	c119@example.com	x	0	0
121	c120@example.com	x	0	0
122	c121@example.com	x	0	0
123	c122@example.com	x	0	0
124	c123@example.com	x	0	0
125	c124@example.com	x	0	0
126	c125@example.com	x	0	0
127	c126@example.com	x	0	0
128	c127@example.com	x	0	0
129	c128@example.com	x	0	0
130	c129@example.com	x	0	0
131	c130@example.com	x	0	0
132	c131@example.com	x	0	0
133	c132@example.com	x	0	0
134	c133@example.com	x	0	0
135	c134@example.com	x	0	0
136	c135@example.com	x	0	0
137	c136@example.com	x	0	0
138	c137@example.com	x	0	0
139	c138@example.com	x	0	0
140	c139@example.com	x	0	0
141	c140@example.com	x	0	0
142	c141@example.com	x	0	0
143	c142@example.com	x	0	0
144	c143@example.com	x	0	0
145	c144@example.com	x	0	0
146	c145@example.com	x	0	0
147	c146@example.com	x	0	0
148	c147@example.com	x	0	0
149	c148@example.com	x	0	0
150	c149@example.com	x	0	0
151	c150@example.com	x	0	0
152	c151@example.com	x	0	0
153	c152@example.com	x	0	0
154	c153@example.com	x	0	0
155	c154@example.com	x	0	0
156	c155@example.com	x	0	0
157	c156@example.com	x	0	0
158	c157@example.com	x	0	0
159	c158@example.com	x	0	0
160	c159@example.com	x	0	0
161	c160@example.com	x	0	0
162	c161@example.com	x	0	0
163	c162@example.com	x	0	0
164	c163@example.com	x	0	0
165	c164@example.com	x	0	0
166	c165@example.com	x	0	0
167	c166@example.com	x	0	0
168	c167@example.com	x	0	0
169	c168@example.com	x	0	0
170	c169@example.com	x	0	0
171	c170@example.com	x	0	0
172	c171@example.com	x	0	0
173	c172@example.com	x	0	0
174	c173@example.com	x	0	0
175	c174@example.com	x	0	0
176	c175@example.com	x	0	0
177	c176@example.com	x	0	0
178	c177@example.com	x	0	0
179	c178@example.com	x	0	0
180	c179@example.com	x	0	0
181	c180@example.com	x	0	0
182	c181@example.com	x	0	0
183	c182@example.com	x	0	0
184	c183@example.com	x	0	0
185	c184@example.com	x	0	0
186	c185@example.com	x	0	0
187	c186@example.com	x	0	0
188	c187@example.com	x	0	0
189	c188@example.com	x	0	0
190	c189@example.com	x	0	0
191	c190@example.com	x	0	0
192	c191@example.com	x	0	0
193	c192@example.com	x	0	0
194	c193@example.com	x	0	0
195	c194@example.com	x	0	0
196	c195@example.com	x	0	0
197	c196@example.com	x	0	0
198	c197@example.com	x	0	0
199	c198@example.com	x	0	0
200	c199@example.com	x	0	0
\.
COPY public.shop_job (id, order_id, payload) FROM stdin;
\.
COPY public.shop_order (id, customer_id, status, placed) FROM stdin;
\.
COPY public.shop_orderline (id, order_id, product_id, quantity, price) FROM stdin;
\.
COPY public.shop_product (id, name, price, stock) FROM stdin;
1	item 0	0.50	15
2	item 1	1.50	15
3	item 2	2.50	15
4	item 3	3.50	15
5	item 4	4.50	15
6	item 5	5.50	15
7	item 6	6.50	15
8	item 7	7.50	15
9	item 8	8.50	15
10	item 9	9.50	15
11	item 10	10.50	15
12	item 11	11.50	15
13	item 12	12.50	15
14	item 13	13.50	15
15	item 14	14.50	15
16	item 15	15.50	15
17	item 16	16.50	15
18	item 17	17.50	15
19	item 18	18.50	15
20	item 19	19.50	15
21	item 20	20.50	15
22	item 21	21.50	15
23	item 22	22.50	15
24	item 23	23.50	15
25	item 24	24.50	15
26	item 25	25.50	15
27	item 26	26.50	15
28	item 27	27.50	15
29	item 28	28.50	15
30	item 29	29.50	15
31	item 30	30.50	15
32	item 31	31.50	15
33	item 32	32.50	15
34	item 33	33.50	15
35	item 34	34.50	15
36	item 35	35.50	15
37	item 36	36.50	15
38	item 37	37.50	15
39	item 38	38.50	15
40	item 39	39.50	15
41	item 40	40.50	15
42	item 41	41.50	15
43	item 42	42.50	15
44	item 43	43.50	15
45	item 44	44.50	15
46	item 45	45.50	15
47	item 46	46.50	15
48	item 47	47.50	15
49	item 48	48.50	15
50	item 49	49.50	15
51	item 50	50.50	15
52	item 51	51.50	15
53	item 52	52.50	15
54	item 53	53.50	15
55	item 54	54.50	15
56	item 55	55.50	15
57	item 56	56.50	15
58	item 57	57.50	15
59	item 58	58.50	15
60	item 59	59.50	15
\.
COPY public.shop_shipment (id, order_id) FROM stdin;
\.
SELECT pg_catalog.setval('public.shop_cart_id_seq', 1, false);
SELECT pg_catalog.setval('public.shop_cartitem_id_seq', 1, false);
SELECT pg_catalog.setval('public.shop_customer_id_seq', 200, true);
SELECT pg_catalog.setval('public.shop_job_id_seq', 1, false);
SELECT pg_catalog.setval('public.shop_order_id_seq', 1, false);
SELECT pg_catalog.setval('public.shop_orderline_id_seq', 1, false);
SELECT pg_catalog.setval('public.shop_product_id_seq', 60, true);
SELECT pg_catalog.setval('public.shop_shipment_id_seq', 1, false);
ALTER TABLE ONLY public.shop_cart
    ADD CONSTRAINT shop_cart_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.shop_cartitem
    ADD CONSTRAINT shop_cartitem_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.shop_customer
    ADD CONSTRAINT shop_customer_email_key UNIQUE (email);
ALTER TABLE ONLY public.shop_customer
    ADD CONSTRAINT shop_customer_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.shop_job
    ADD CONSTRAINT shop_job_order_id_key UNIQUE (order_id);
ALTER TABLE ONLY public.shop_job
    ADD CONSTRAINT shop_job_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.shop_order
    ADD CONSTRAINT shop_order_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.shop_orderline
    ADD CONSTRAINT shop_orderline_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.shop_product
    ADD CONSTRAINT shop_product_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.shop_shipment
    ADD CONSTRAINT shop_shipment_order_id_key UNIQUE (order_id);
ALTER TABLE ONLY public.shop_shipment
    ADD CONSTRAINT shop_shipment_pkey PRIMARY KEY (id);
CREATE INDEX shop_cart_customer_id_f4c598f5 ON public.shop_cart USING btree (customer_id);
CREATE INDEX shop_cartitem_cart_id_6bf1447e ON public.shop_cartitem USING btree (cart_id);
CREATE INDEX shop_cartitem_product_id_09e4b7dd ON public.shop_cartitem USING btree (product_id);
CREATE INDEX shop_customer_email_d3fdf104_like ON public.shop_customer USING btree (email varchar_pattern_ops);
CREATE INDEX shop_order_customer_id_f638df20 ON public.shop_order USING btree (customer_id);
CREATE INDEX shop_orderline_order_id_8ad562c5 ON public.shop_orderline USING btree (order_id);
CREATE INDEX shop_orderline_product_id_3f3985f6 ON public.shop_orderline USING btree (product_id);
ALTER TABLE ONLY public.shop_cart
    ADD CONSTRAINT shop_cart_customer_id_f4c598f5_fk_shop_customer_id FOREIGN KEY (customer_id) REFERENCES public.shop_customer(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.shop_cartitem
    ADD CONSTRAINT shop_cartitem_cart_id_6bf1447e_fk_shop_cart_id FOREIGN KEY (cart_id) REFERENCES public.shop_cart(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.shop_cartitem
    ADD CONSTRAINT shop_cartitem_product_id_09e4b7dd_fk_shop_product_id FOREIGN KEY (product_id) REFERENCES public.shop_product(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.shop_job
    ADD CONSTRAINT shop_job_order_id_7705008a_fk_shop_order_id FOREIGN KEY (order_id) REFERENCES public.shop_order(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.shop_order
    ADD CONSTRAINT shop_order_customer_id_f638df20_fk_shop_customer_id FOREIGN KEY (customer_id) REFERENCES public.shop_customer(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.shop_orderline
    ADD CONSTRAINT shop_orderline_order_id_8ad562c5_fk_shop_order_id FOREIGN KEY (order_id) REFERENCES public.shop_order(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.shop_orderline
    ADD CONSTRAINT shop_orderline_product_id_3f3985f6_fk_shop_product_id FOREIGN KEY (product_id) REFERENCES public.shop_product(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.shop_shipment
    ADD CONSTRAINT shop_shipment_order_id_21305c8c_fk_shop_order_id FOREIGN KEY (order_id) REFERENCES public.shop_order(id) DEFERRABLE INITIALLY DEFERRED;
