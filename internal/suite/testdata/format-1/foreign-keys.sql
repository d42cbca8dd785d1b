ALTER TABLE "Loan Lines" ADD FOREIGN KEY ("Reader Id") REFERENCES library.readers;
