CREATE SCHEMA IF NOT EXISTS library;
CREATE TABLE library.readers (
  id serial, -- (a comment
  name text,
  note text DEFAULT ')'
);
\for n 1, :shelves
create table Shelf:n (id int, copy int, genre text, price numeric);
\endfor
CREATE TABLE "Loan Lines" ("Reader Id" int, line int, serial int);
CREATE TABLE visits (reader int, town text, via text DEFAULT current_setting('application_name'));
