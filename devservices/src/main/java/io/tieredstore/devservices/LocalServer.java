package io.tieredstore.devservices;

import java.nio.file.Path;

/** A server process on 127.0.0.1 with a temporary directory of its own. */
public interface LocalServer extends AutoCloseable {

    int port();

    /** The id of the latest process, which changes at each {@link #restart()}. */
    long pid();

    /** Ends the process as {@code kill -9} does, and waits until it is gone. The data stays. */
    void kill();

    /** Kills the process if it is running, and starts another on the same port and data. Returns once it answers. */
    void restart();

    /** Holds the server's data and its log, {@code server.log}. */
    Path directory();

    /** Stops the server and deletes its directory. May be called more than once. */
    @Override
    void close();
}
