about: A mark opens an erasure, unmarking within the grace cancels it, and unmarking later is a reappearance until a new person fills the row
planted: [lena.voss@example.org, omar.reyes@example.org]
tables:
  members: id int PRIMARY KEY, email varchar(80), deleted_at timestamp NULL
before: INSERT INTO members VALUES (3102, 'lena.voss@example.org', NULL)
ownership:
  subjects:
    member: {table: $db.members, key: id, identifiers: {email: email}, erased_when: {column: deleted_at}, grace: 1h}
steps:
  - {as: identity_app, sql: UPDATE members SET deleted_at = now(), expect: {erasures: [{state: pending, trigger: mark}]}}
  - {as: identity_app, sql: UPDATE members SET deleted_at = NULL, expect: {erasures: [{state: cancelled}]}}
  - {as: identity_app, sql: UPDATE members SET deleted_at = now(), expect: {erasures: [{state: pending}, {state: cancelled}]}}
  - end_grace: 3102
    complete: 3102
    expect: {findings: [{kind: residue, table: $db.members, columns: [email]}]}
  - as: identity_app
    sql: UPDATE members SET email = NULL
    expect: {erasures: [{verdict: clean}, {state: cancelled}]}
  - as: content_app
    sql: UPDATE members SET deleted_at = NULL
    expect: {findings: [{kind: residue, state: resolved}, {kind: reappearance, writer: content}]}
  - as: identity_app
    sql: UPDATE members SET email = 'omar.reyes@example.org'
    expect:
      findings: [{kind: residue, state: resolved}, {kind: reappearance, state: resolved}, {kind: identifier_reused, writer: identity}]
