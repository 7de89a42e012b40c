package io.tieredstore.harness;

import io.tieredstore.testing.Instance;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import org.slf4j.LoggerFactory;

/** An application JVM. It takes commands from standard input, each on a thread of its own, and ends when that closes. */
public final class Worker {
    /** A command, or its answer: a result or a throwable. Number 0 answers the settings, once the application runs. */
    record Message(int number, Object content) implements Serializable {}

    private final Instance instance;
    private final Workload workload;
    private final Audit audit;

    private Worker(WorkerSettings settings) {
        Instance.Builder application = Instance.of(Entities.REPOSITORIES.toArray(Class<?>[]::new));
        settings.properties().forEach(application::with);
        this.instance = application.start();
        this.workload = new Workload(instance, settings);
        this.audit = new Audit(instance, settings.rows(), workload);
    }

    public Instance instance() {
        return instance;
    }

    Workload workload() {
        return workload;
    }

    Audit audit() {
        return audit;
    }

    public static void main(String[] args) {
        try {
            var out = new ObjectOutputStream(System.out);
            out.flush();
            System.setOut(System.err);
            var in = new ObjectInputStream(System.in);
            var worker = new Worker((WorkerSettings) in.readObject());
            send(out, new Message(0, true));
            while (in.readObject() instanceof Message message) {
                new Thread(() -> send(out, new Message(message.number(), worker.run((Command<?>) message.content()))))
                        .start();
            }
        } catch (Exception | Error e) {
            LoggerFactory.getLogger(Worker.class).error("The worker ends", e);
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }

    private Object run(Command<?> command) {
        try {
            Object result = command.runIn(this);
            return result == null ? null : (Serializable) result;
        } catch (Exception | Error e) {
            LoggerFactory.getLogger(Worker.class).error("A command failed", e);
            return new IllegalStateException("In the worker: " + e);
        }
    }

    static synchronized void send(ObjectOutputStream out, Object message) {
        try {
            out.writeObject(message);
            out.reset();
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
