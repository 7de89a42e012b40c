package io.tieredstore.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.connect.runtime.WorkerConfig;
import org.apache.kafka.connect.storage.MemoryOffsetBackingStore;
import tools.jackson.databind.json.JsonMapper;

/**
 * Hands Debezium the position that the catalog holds, so that it never takes a snapshot. The leader stores new
 * positions itself, with its lease, so that a deposed leader cannot. Public only because Debezium creates it by name.
 */
public final class StartPosition extends MemoryOffsetBackingStore {

    static final String PROPERTY = "offset.storage.tiered.position";

    private String offset = "";

    @Override
    public void configure(WorkerConfig config) {
        Position position =
                Position.parse(String.valueOf(config.originals().get(PROPERTY))).orElseThrow();
        offset = JsonMapper.shared().writeValueAsString(position.toOffset());
    }

    @Override
    public Future<Map<ByteBuffer, ByteBuffer>> get(Collection<ByteBuffer> keys) {
        return CompletableFuture.completedFuture(
                keys.stream().collect(Collectors.toMap(key -> key, key -> ByteBuffer.wrap(offset.getBytes(UTF_8)))));
    }

    @Override
    public Set<Map<String, Object>> connectorPartitions(String connector) {
        return Set.of();
    }
}
