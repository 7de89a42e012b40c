package io.tieredstore.databus;

import java.util.Optional;

/** The start of a transaction in one server's binlog. Reading resumes there, so a change may be seen twice. */
record Position(String identity, String file, long offset) {

    static Optional<Position> parse(String text) {
        String[] parts = text.split(" ", 3);
        return parts.length < 3
                ? Optional.empty()
                : Optional.of(new Position(parts[0], parts[2], Long.parseLong(parts[1])));
    }

    @Override
    public String toString() {
        return identity + " " + offset + " " + file;
    }
}
