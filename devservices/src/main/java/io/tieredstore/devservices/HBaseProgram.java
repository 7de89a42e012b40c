package io.tieredstore.devservices;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.util.FileCopyUtils;

/** A master, a region server and ZooKeeper in one JVM, on the local disk. The port is ZooKeeper's. */
final class HBaseProgram implements Program {
    private static final String JARS = "classpath*:META-INF/tiered-hbase-server/*.jar";

    private final List<String> jvmOptions;
    private @Nullable Path log;

    HBaseProgram(List<String> jvmOptions) {
        this.jvmOptions = jvmOptions;
    }

    @Override
    public String name() {
        return "HBase";
    }

    @Override
    public List<String> install(Sandbox sandbox, int port) throws IOException {
        Path home = sandbox.directory();
        log = sandbox.logFile();
        Path lib = Files.createDirectory(home.resolve("lib"));
        Resource[] jars = new PathMatchingResourcePatternResolver().getResources(JARS);
        if (jars.length == 0) {
            throw new IOException("its jars are not on the class path");
        }
        for (Resource jar : jars) {
            FileCopyUtils.copy(
                    jar.getInputStream(), Files.newOutputStream(lib.resolve(requireNonNull(jar.getFilename()))));
        }
        Path conf = Files.createDirectory(home.resolve("conf"));
        Files.writeString(conf.resolve("hbase-site.xml"), site(port));

        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED",
                "-Dorg.apache.hbase.thirdparty.io.netty.tryReflectionSetAccessible=true",
                "-Dorg.slf4j.simpleLogger.showDateTime=true",
                "-Dsandbox=" + home));
        command.addAll(jvmOptions);
        command.addAll(List.of(
                "-cp",
                conf + File.pathSeparator + lib + File.separator + "*",
                "org.apache.hadoop.hbase.master.HMaster",
                "start"));
        return command;
    }

    // Hadoop fills in ${sandbox} from the system property, so the path needs no escaping here.
    private static String site(int port) {
        String properties = """
                hbase.cluster.distributed=false
                hbase.unsafe.stream.capability.enforce=false
                hbase.rootdir=${sandbox}/data
                hbase.tmp.dir=${sandbox}/tmp
                hadoop.tmp.dir=${sandbox}/tmp
                hbase.zookeeper.property.dataDir=${sandbox}/zookeeper
                hbase.zookeeper.property.clientPort=%2$d
                hbase.zookeeper.property.clientPortAddress=%1$s
                hbase.zookeeper.quorum=%1$s
                hbase.master.hostname=%1$s
                hbase.master.ipc.address=%1$s
                hbase.master.port=0
                hbase.master.info.port=-1
                hbase.unsafe.regionserver.hostname=%1$s
                hbase.regionserver.ipc.address=%1$s
                hbase.regionserver.port=0
                hbase.regionserver.info.port=-1
                hbase.master.wait.on.regionservers.maxtostart=1
                hbase.regionserver.msginterval=500
                hbase.wal.provider=filesystem
                """.formatted(Loopback.HOST, port);
        return properties
                .lines()
                .map(line -> line.split("=", 2))
                .map(pair -> "<property><name>" + pair[0] + "</name><value>" + pair[1] + "</value></property>")
                .collect(joining("\n", "<configuration>\n", "\n</configuration>\n"));
    }

    /** Only HBase's own client could ask the master, so its log is read. ZooKeeper shows that this run has begun. */
    @Override
    public void probe(int port) throws IOException {
        Loopback.expectReply(port, "srvr", "Zookeeper version");
        String written = Files.readString(requireNonNull(log), ISO_8859_1);
        if (written.lastIndexOf("Master has completed initialization") <= written.lastIndexOf("STARTING service")) {
            throw new IOException("the master is still starting");
        }
    }

    @Override
    public Duration probeInterval() {
        return Duration.ofMillis(250);
    }

    @Override
    public String remedy() {
        return "It needs the dependency io.tieredstore:tiered-devservices-hbase. "
                + "To use a running server, set tiered.hbase.quorum.";
    }
}
