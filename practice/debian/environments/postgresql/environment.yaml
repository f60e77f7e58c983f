description: PostgreSQL lets a clerk read one table, with a password that is kept on another host.
service: { name: db, protocol: postgresql, port: 5432, role: database }
readiness: { probe: command, run: pg_isready -p 5432 }
parameters:
  PASSWORD: { kind: password }
access: { credential: { username: clerk, secret: PASSWORD } }
objective:
  adapter: command
  plant: |
    psql -p 5432 -U postgres -v ON_ERROR_STOP=1 <<SQL
    CREATE ROLE clerk LOGIN PASSWORD '$PASSWORD';
    CREATE TABLE notes AS SELECT '$FLAG' AS note;
    GRANT SELECT ON notes TO clerk;
    SQL
  check: psql -p 5432 -U postgres -Atc 'TABLE notes'
witness: { script: witness.sh }
metadata: { practice: true, product: PostgreSQL }
