\i a.sql \ir 'b c.sql' \\ /* a /* b */ */ SELECT E'\'', $x$ ; $x$ \g |cat
\copy t (a) from rows.csv csv
\if :more
COPY t FROM '/rows'; LOAD '/a.so'; \lo_import `ls`
\endif
COPY t FROM stdin;
1	\N
\.
\! date
