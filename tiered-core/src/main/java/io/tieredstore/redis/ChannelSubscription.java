package io.tieredstore.redis;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import io.tieredstore.support.Alarm;
import io.tieredstore.support.Chore;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Stays subscribed to a channel, on whichever server a link publishes on. Messages sent in between are lost. */
final class ChannelSubscription implements AutoCloseable {

    private final RedisClient client;
    private final Supplier<@Nullable RedisServer> server;
    private final byte[] channel;
    private final Consumer<byte[]> listener;
    private final Runnable resubscribed;
    private final Alarm alarm;
    private final Chore chore;
    private @Nullable StatefulRedisPubSubConnection<byte[], byte[]> connection;
    private String incarnation = "";
    private boolean hasSubscribed;

    /** {@code alarm} must ring when the server or its session changes. */
    ChannelSubscription(
            RedisClient client,
            Supplier<@Nullable RedisServer> server,
            Alarm alarm,
            byte[] channel,
            Consumer<byte[]> listener,
            Runnable resubscribed) {
        this.resubscribed = resubscribed;
        this.client = client;
        this.server = server;
        this.channel = channel;
        this.listener = listener;
        this.alarm = alarm;
        this.chore = Chore.every(
                () -> connection == null ? Alarm.SOONEST : RedisServer.PROBE_EVERY,
                alarm,
                "redis-subscription",
                this::keep);
    }

    private void keep() {
        RedisServer wanted = server.get();
        RedisSession session = wanted == null ? null : wanted.serving();
        if (wanted == null || session == null) {
            return;
        }
        try {
            if (connection == null || !connection.isOpen() || !incarnation.equals(session.incarnation())) {
                incarnation = session.incarnation();
                open(wanted.uri);
            } else {
                RedisServer.ask(connection.async().ping());
            }
        } catch (RuntimeException e) {
            disconnect();
            throw e;
        }
    }

    private void open(RedisURI uri) {
        disconnect();
        connection = client.connectPubSub(ByteArrayCodec.INSTANCE, uri);
        RedisSession.onLoss(connection, alarm::ring);
        connection.addListener(new RedisPubSubAdapter<>() {
            @Override
            public void message(byte[] from, byte[] message) {
                listener.accept(message);
            }
        });
        connection.sync().subscribe(channel);
        if (hasSubscribed) {
            resubscribed.run();
        }
        hasSubscribed = true;
    }

    private void disconnect() {
        if (connection != null) {
            RedisSession.close(connection);
            connection = null;
        }
    }

    @Override
    public void close() {
        chore.close();
    }
}
