import java.math.BigDecimal;
import java.sql.*;
import java.util.*;
import java.util.concurrent.*;

/**
 * A ticket office on plain JDBC: sign-ups, bookings with batches of seats, wallets
 * with version checks, and a queue of invoices.
 *
 * <pre>
 * usage: Bookings.java setup
 *        Bookings.java run SESSIONS SECONDS PAUSE_MS
 * </pre>
 *
 * The PG* variables name the database.
 */
public class Bookings {
    static final int MEMBERS = 100;
    static final int SHOWS = 25;
    static final String UNIQUE_VIOLATION = "23505";

    final Connection connection;
    final Random random;

    Bookings(long seed) throws SQLException {
        Map<String, String> env = System.getenv();
        String url = "jdbc:postgresql://" + env.get("PGHOST") + ":" + env.get("PGPORT") + "/" + env.get("PGDATABASE");
        connection = DriverManager.getConnection(url, env.get("PGUSER"), env.get("PGPASSWORD"));
        connection.setAutoCommit(false);
        random = new Random(seed);
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("setup")) {
            new Bookings(0).setup();
            return;
        }
        int sessions = Integer.parseInt(args[1]);
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(Long.parseLong(args[2]));
        int pauseMillis = Integer.parseInt(args[3]);
        ExecutorService pool = Executors.newFixedThreadPool(sessions);
        List<Future<?>> running = new ArrayList<>();
        for (int seed = 0; seed < sessions; seed++) {
            Bookings session = new Bookings(seed);
            running.add(pool.submit(() -> {
                session.run(deadline, pauseMillis);
                return null;
            }));
        }
        pool.shutdown();
        for (Future<?> session : running) {
            session.get();
        }
    }

    void setup() throws SQLException {
        connection.createStatement().execute("""
            create table members (id bigint generated always as identity primary key, email text not null unique, token uuid);
            create table wallets (member_id bigint primary key references members, balance numeric not null, version int not null);
            create table shows (id serial primary key, free_seats int not null check (free_seats >= 0));
            create table bookings (id bigserial primary key, member_id bigint not null references members,
                show_id int not null references shows, state text not null, booked_at timestamptz not null);
            create index on bookings (member_id);
            create table seats (booking_id bigint references bookings on delete cascade, number int, primary key (booking_id, number));
            create table jobs (id bigserial primary key, booking_id bigint not null references bookings);
            create table invoices (id bigserial primary key, booking_id bigint not null unique references bookings, pdf bytea);
            insert into members (email) select 'm' || n || '@example.com' from generate_series(1, %d) n;
            insert into wallets select id, 100, 0 from members;
            insert into shows (free_seats) select 20 from generate_series(1, %d)
            """.formatted(MEMBERS, SHOWS));
        connection.commit();
        connection.close();
    }

    void run(long deadline, int pauseMillis) throws Exception {
        while (System.nanoTime() < deadline) {
            switch (random.nextInt(10)) {
                case 0 -> signUp();
                case 1, 2 -> book();
                case 3, 4 -> topUp();
                case 5, 6 -> invoice();
                default -> listBookings();
            }
            connection.commit();
            Thread.sleep(random.nextInt(2 * pauseMillis + 1));
        }
        connection.close();
    }

    /** Some addresses are taken. The savepoint lets the transaction go on. */
    void signUp() throws SQLException {
        String email = "m" + random.nextInt(5 * MEMBERS) + "@example.com";
        UUID token = new UUID(random.nextLong(), random.nextLong());
        Savepoint savepoint = connection.setSavepoint();
        try {
            long member = insert("insert into members (email, token) values (?, ?)", email, token);
            update("insert into wallets values (?, ?, 0)", member, BigDecimal.ZERO);
            connection.releaseSavepoint(savepoint);
        } catch (SQLException failure) {
            if (!UNIQUE_VIOLATION.equals(failure.getSQLState())) {
                throw failure;
            }
            connection.rollback(savepoint);
            update("update members set token = ? where email = ?", token, email);
        }
    }

    void book() throws SQLException {
        int show = 1 + random.nextInt(SHOWS);
        int seats = 1 + random.nextInt(4);
        if (update("update shows set free_seats = free_seats - ? where id = ? and free_seats >= ?", seats, show, seats) == 0) {
            connection.rollback();
            update("update shows set free_seats = free_seats + 30 where id = ?", show);
            return;
        }
        long booking = insert("insert into bookings (member_id, show_id, state, booked_at) values (?, ?, 'held', ?)",
            1L + random.nextInt(MEMBERS), show, new Timestamp(System.currentTimeMillis()));
        try (PreparedStatement batch = connection.prepareStatement("insert into seats values (?, ?)")) {
            for (int number = 1; number <= seats; number++) {
                batch.setLong(1, booking);
                batch.setInt(2, number);
                batch.addBatch();
            }
            batch.executeBatch();
        }
        update("insert into jobs (booking_id) values (?)", booking);
    }

    /** A few members get all the money, so that some version checks fail. */
    void topUp() throws SQLException {
        long member = 1 + random.nextInt(6);
        try (PreparedStatement query = prepare("select balance, version from wallets where member_id = ?", member)) {
            ResultSet wallet = query.executeQuery();
            wallet.next();
            int version = wallet.getInt(2);
            update("update wallets set balance = ?, version = ? where member_id = ? and version = ?",
                wallet.getBigDecimal(1).add(new BigDecimal("2.50")), version + 1, member, version);
        }
    }

    void invoice() throws SQLException {
        try (PreparedStatement query = prepare("select id, booking_id from jobs order by id limit 1 for update skip locked")) {
            ResultSet job = query.executeQuery();
            if (!job.next()) {
                return;
            }
            byte[] pdf = new byte[24];
            random.nextBytes(pdf);
            insert("insert into invoices (booking_id, pdf) values (?, ?)", job.getLong(2), pdf);
            update("update bookings set state = 'invoiced' where id = ? and state = 'held'", job.getLong(2));
            update("delete from jobs where id = ?", job.getLong(1));
        }
    }

    /** The fetch size makes the driver read longer answers in parts. */
    void listBookings() throws SQLException {
        String sql = "select b.id, b.state, s.number from bookings b join seats s on s.booking_id = b.id where member_id = ?";
        try (PreparedStatement query = prepare(sql, 1L + random.nextInt(MEMBERS))) {
            query.setFetchSize(10);
            ResultSet rows = query.executeQuery();
            while (rows.next()) {
                rows.getString(2);
            }
        }
    }

    /** Returns the id that the new row was given. */
    long insert(String sql, Object... values) throws SQLException {
        try (PreparedStatement statement = bind(connection.prepareStatement(sql, new String[] {"id"}), values)) {
            statement.executeUpdate();
            ResultSet keys = statement.getGeneratedKeys();
            keys.next();
            return keys.getLong(1);
        }
    }

    int update(String sql, Object... values) throws SQLException {
        try (PreparedStatement statement = prepare(sql, values)) {
            return statement.executeUpdate();
        }
    }

    PreparedStatement prepare(String sql, Object... values) throws SQLException {
        return bind(connection.prepareStatement(sql), values);
    }

    static PreparedStatement bind(PreparedStatement statement, Object[] values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
        return statement;
    }
}
