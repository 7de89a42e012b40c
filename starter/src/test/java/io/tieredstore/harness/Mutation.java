package io.tieredstore.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.matcher.ElementMatchers;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.ClassWriter;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.core.io.ClassPathResource;

/** Takes one safeguard out of the library, with a changed copy of a class or script ahead on the workers' class path. */
public enum Mutation {
    /** A fill succeeds whether or not its lease is still there. */
    LEASE,
    /** A load is kept in the heap whether or not its ticket was cancelled. */
    TICKET,
    /** The Databus invalidates without waiting until the change can be read. */
    VISIBILITY_WAIT,
    /** A write marks no key. It still drops the local entry before, and the shared one after. */
    DIRTY_KEYS,
    /** Redis takes every batch of increments for a new one. */
    BATCH_IDENTITY;

    static Path classesIn(Path directory) {
        return directory.resolve("mutated");
    }

    /** Fails if what it changes is no longer there. */
    void writeTo(Path directory) {
        Path classes = classesIn(directory);
        try {
            switch (this) {
                case LEASE ->
                    changeConstant(
                            classes,
                            "io/tieredstore/cache/RedisCacheNode.class",
                            "redis.call('GET', KEYS[i]) == ARGV[1]",
                            "true");
                case TICKET -> advise(classes, "io.tieredstore.cache.LocalTier", "redeem", RestoreTicket.class);
                case VISIBILITY_WAIT -> advise(classes, "io.tieredstore.binlog.VisibilityBarrier", "await", Skip.class);
                case DIRTY_KEYS -> advise(classes, "io.tieredstore.cache.ReadThrough", "admit", ForgetDirtyKeys.class);
                case BATCH_IDENTITY ->
                    changeScript(
                            classes, "io/tieredstore/counter/operate.lua", "receipt and read('>d', receipt) or 0", "0");
            }
        } catch (IOException | ClassNotFoundException e) {
            throw new IllegalStateException(this + " no longer fits the library", e);
        }
    }

    private static void advise(Path classes, String name, String method, Class<?> advice)
            throws IOException, ClassNotFoundException {
        Class<?> type = Class.forName(name);
        assertThat(type.getDeclaredMethods())
                .extracting(Method::getName)
                .as("methods of %s", name)
                .contains(method);
        new ByteBuddy()
                .redefine(type)
                .visit(Advice.to(advice).on(ElementMatchers.named(method)))
                .make()
                .saveIn(new File(classes.toString()));
    }

    private static void changeScript(Path classes, String resource, String from, String to) throws IOException {
        String script = new ClassPathResource(resource).getContentAsString(UTF_8);
        assertThat(script).contains(from);
        save(classes.resolve(resource), script.replace(from, to).getBytes(UTF_8));
    }

    private static void changeConstant(Path classes, String resource, String from, String to) throws IOException {
        var found = new AtomicBoolean();
        var writer = new ClassWriter(0);
        var changer = new ClassVisitor(SpringAsmInfo.ASM_VERSION, writer) {
            @Override
            public MethodVisitor visitMethod(
                    int access, String name, String descriptor, String signature, String[] exceptions) {
                return new MethodVisitor(api, super.visitMethod(access, name, descriptor, signature, exceptions)) {
                    @Override
                    public void visitLdcInsn(Object constant) {
                        boolean hit = constant instanceof String text && text.contains(from);
                        found.compareAndSet(false, hit);
                        super.visitLdcInsn(hit ? constant.toString().replace(from, to) : constant);
                    }
                };
            }
        };
        new ClassReader(new ClassPathResource(resource).getContentAsByteArray()).accept(changer, 0);
        assertThat(found).as("whether %s has the text %s", resource, from).isTrue();
        save(classes.resolve(resource), writer.toByteArray());
    }

    private static void save(Path file, byte[] content) throws IOException {
        Files.createDirectories(file.getParent());
        Files.write(file, content);
    }

    static final class RestoreTicket {
        private RestoreTicket() {}

        @Advice.OnMethodEnter
        static void enter(
                @Advice.FieldValue("tickets") Map<Object, Object> tickets,
                @Advice.Argument(0) Object key,
                @Advice.Argument(1) Object ticket) {
            tickets.put(key, ticket);
        }
    }

    static final class ForgetDirtyKeys {
        private ForgetDirtyKeys() {}

        @Advice.OnMethodEnter
        static void enter(@Advice.FieldValue("dirty") Map<?, ?> dirty) {
            dirty.clear();
        }
    }

    static final class Skip {
        private Skip() {}

        @Advice.OnMethodEnter(skipOn = Advice.OnNonDefaultValue.class)
        static boolean enter() {
            return true;
        }
    }
}
