package io.tieredstore.autoconfigure;

import io.tieredstore.listener.Subscriptions;
import org.springframework.context.SmartLifecycle;

/** Delivers changes only while all beans are ready: from after their start until before any is destroyed. */
final class ListenerLifecycle implements SmartLifecycle {

    private final Subscriptions subscriptions;
    private volatile boolean running;

    ListenerLifecycle(Subscriptions subscriptions) {
        this.subscriptions = subscriptions;
    }

    @Override
    public void start() {
        subscriptions.start();
        running = true;
    }

    @Override
    public void stop() {
        running = false;
        subscriptions.close();
    }

    @Override
    public boolean isRunning() {
        return running;
    }
}
