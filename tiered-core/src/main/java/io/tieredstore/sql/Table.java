package io.tieredstore.sql;

/** One physical table, and the database that it is in. */
public record Table(Database database, String name) implements Comparable<Table> {

    public String quoted() {
        return "`" + name + "`";
    }

    @Override
    public int compareTo(Table other) {
        int order = name.compareTo(other.name);
        return order != 0 ? order : database.name().compareTo(other.database.name());
    }
}
