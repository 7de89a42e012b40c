package io.tieredstore.ops.backup;

import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.catalog.Switch;
import io.tieredstore.ops.Plan;
import io.tieredstore.ops.Task;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.json.JsonMapper;

/** Version 1 of what operations store. Later releases must go on reading these. */
class OperationsFormatTest {

    private static final String FAMILY = """
            {"family":{"name":"post","shards":4,"period":"MONTH","primaryKey":["id"],\
            "columns":[{"name":"id","sqlType":"BIGINT","storage":"INTEGER","defaultValue":null}]},\
            "databases":["a","b"],"spread":["b"],"caches":["REDIS"],"derivation":null,"outdated":["shards=2"],"apart":false}""";

    static Stream<Arguments> texts() {
        return Stream.of(
                Arguments.of(FamilyRecord.class, FAMILY),
                Arguments.of(Switch.class, """
                        {"family":"post","period":202701,"decider":{"database":"a","from":"post_0000_202701","to":"_tiered_moved_7"},\
                        "renames":[],"slots":1,"placement":["b:0"],"retires":{"id":7,"family":"post","period":202701,"reason":"r",\
                        "tables":[],"slots":0,"placement":[]},"revives":0,"sameRows":true}"""),
                Arguments.of(Plan.class, "{\"summary\":\"s\",\"steps\":[\"t\"],\"rows\":1,\"needsApproval\":true}"),
                Arguments.of(
                        Task.class, "{\"kind\":\"move\",\"entity\":\"e\",\"period\":1,\"shard\":null,\"to\":\"b\"}"),
                Arguments.of(Task.class, "{\"kind\":\"split\",\"entity\":\"e\",\"shards\":4,\"databases\":[\"b\"]}"),
                Arguments.of(
                        Task.class, "{\"kind\":\"change-column\",\"entity\":\"e\",\"column\":\"c\",\"type\":\"INT\"}"),
                Arguments.of(
                        FamilyRecord.class,
                        FAMILY.replace(
                                "false}",
                                "false,\"adoption\":{\"database\":\"a\",\"table\":\"Posts\",\"timestamps\":[\"at\"]}}")),
                Arguments.of(Task.class, "{\"kind\":\"shard\",\"entity\":\"e\",\"shards\":4,\"databases\":null}"),
                Arguments.of(Task.class, "{\"kind\":\"drop-column\",\"entity\":\"e\",\"column\":\"c\"}"),
                Arguments.of(Task.class, "{\"kind\":\"drop-period\",\"entity\":\"e\",\"period\":1}"),
                Arguments.of(Task.class, "{\"kind\":\"restore-dropped\",\"id\":7}"),
                Arguments.of(Task.class, "{\"kind\":\"backup\",\"entity\":\"e\",\"period\":null,\"name\":\"n\"}"),
                Arguments.of(Task.class, "{\"kind\":\"restore\",\"name\":\"n\",\"table\":null}"),
                Arguments.of(Manifest.class, """
                        {"format":1,"entity":"post","period":null,"made":"2027-01-02T00:00:00Z","idLayout":\
                        {"epoch":"2000-01-01T00:00:00Z","flagBits":4,"workerBits":8,"sequenceBits":10},"families":[%s],\
                        "tables":[{"family":"post","period":202701,"table":"t","database":"a","shard":{"modulus":4,"remainder":1},\
                        "content":{"file":"t.gz","rows":2,"sha256":"00"}}],\
                        "counters":{"names":["likes"],"content":{"file":"counters.gz","rows":1,"sha256":"11"}},"allotments":{"9":3}}""".formatted(FAMILY)));
    }

    @ParameterizedTest
    @MethodSource("texts")
    void json_isReadAndWrittenAlike(Class<?> type, String json) {
        assertThat(JsonMapper.shared().writeValueAsString(JsonMapper.shared().readValue(json, type)))
                .isEqualTo(json);
    }

    @Test
    void backupFile_isGzipOfRecordsBehindTheirLengths(@TempDir Path root) throws IOException {
        new BackupFolder(root, "b").write("t.gz", Stream.of(new byte[] {7, 8}, new byte[0]));

        try (var in = new GZIPInputStream(Files.newInputStream(root.resolve("b/t.gz")))) {
            assertThat(HexFormat.of().formatHex(in.readAllBytes())).isEqualTo("00000002" + "0708" + "00000000");
        }
    }
}
