SET application_name = 'front door';
