package io.tieredstore.devservices;

/** A local MySQL or MariaDB server that writes a row binlog. */
public interface SqlServer extends LocalServer {

    /** Creates the database unless it exists, and returns its {@code jdbc:mysql://} URL, which has no parameters. */
    String createDatabase(String name);

    /** An account with every privilege. */
    String username();

    String password();
}
