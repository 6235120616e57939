about: Foreign keys, a reference with a condition, and one that is a join away
planted: [ravi.stone@example.org, "2025550120"]
tables:
  homes: id int PRIMARY KEY, phone varchar(30)
  clients: id int PRIMARY KEY, email varchar(80), home_id int
  visits: id int PRIMARY KEY, client_id int, FOREIGN KEY (client_id) REFERENCES clients (id)
  meta: id int PRIMARY KEY, meta_key varchar(20), meta_value varchar(20)
before:
  - INSERT INTO homes VALUES (7, '2025550120'), (3101, '2025550121')
  - INSERT INTO clients VALUES (3101, 'ravi.stone@example.org', 7)
  - INSERT INTO visits VALUES (1, 3101)
  - INSERT INTO meta VALUES (1, '_client', '3101'), (2, '_stock', '3101')
  - INSERT INTO notes VALUES (120, 'landline 202 555 0120')
ownership:
  subjects:
    client:
      table: $db.clients
      key: id
      identifiers: {email: email}
      phone_region: US
      references:
        - {column: $db.meta.meta_value, where: {meta_key: _client}}
        - {column: $db.homes.id, via: $db.clients.home_id, identifiers: {phone: phone}}
      ignore: [{column: $db.meta.meta_value._stock, only: key}]
steps:
  - erase: {subject: client, key: 3101, completed: true}
    expect:
      findings:
        - {kind: residue, table: $db.clients}
        - {kind: residue, table: $db.visits, columns: [client_id]}
        - {kind: residue, table: $db.meta, rows: [id=1]}
        - {kind: residue, table: $db.homes, rows: [id=7]}
        - {kind: residue, table: $db.notes, rows: [id=120]}
