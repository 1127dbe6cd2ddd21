/* The JDK's classes and members that running Java depends on: what another release would change first. */
#ifndef MJ_CORE_KNOWN_TABLE_H
#define MJ_CORE_KNOWN_TABLE_H

/* clang-format off */
#define MJ_KNOWN_CLASSES(X) /* id, name */ \
    X(Object, "java/lang/Object") \
    X(String, "java/lang/String") \
    X(AbstractStringBuilder, "java/lang/AbstractStringBuilder") \
    X(Class, "java/lang/Class") \
    X(ClassLoader, "java/lang/ClassLoader") \
    X(Module, "java/lang/Module") \
    X(Thread, "java/lang/Thread") \
    X(ThreadGroup, "java/lang/ThreadGroup") \
    X(System, "java/lang/System") \
    X(Throwable, "java/lang/Throwable") \
    X(Error, "java/lang/Error") \
    X(LinkageError, "java/lang/LinkageError") \
    X(VirtualMachineError, "java/lang/VirtualMachineError") \
    X(OutOfMemoryError, "java/lang/OutOfMemoryError") \
    X(StackOverflowError, "java/lang/StackOverflowError") \
    X(ClassNotFoundException, "java/lang/ClassNotFoundException") \
    X(NoClassDefFoundError, "java/lang/NoClassDefFoundError") \
    X(Cloneable, "java/lang/Cloneable") \
    X(Record, "java/lang/Record") \
    X(Shutdown, "java/lang/Shutdown") \
    X(StackTraceElement, "java/lang/StackTraceElement") \
    X(StackFrameInfo, "java/lang/StackFrameInfo") \
    X(AssertionStatusDirectives, "java/lang/AssertionStatusDirectives") \
    X(StackWalker, "java/lang/StackWalker") \
    X(AbstractStackWalker, "java/lang/StackStreamFactory$AbstractStackWalker") \
    X(AccessController, "java/security/AccessController") \
    X(AccessControlContext, "java/security/AccessControlContext") \
    X(ProtectionDomain, "java/security/ProtectionDomain") \
    X(Boolean, "java/lang/Boolean") \
    X(Byte, "java/lang/Byte") \
    X(Character, "java/lang/Character") \
    X(Short, "java/lang/Short") \
    X(Integer, "java/lang/Integer") \
    X(Long, "java/lang/Long") \
    X(Float, "java/lang/Float") \
    X(Double, "java/lang/Double") \
    X(Serializable, "java/io/Serializable") \
    X(Buffer, "java/nio/Buffer") \
    X(DirectByteBuffer, "java/nio/DirectByteBuffer") \
    X(ByteBuffer, "java/nio/ByteBuffer") \
    X(DirectBuffer, "sun/nio/ch/DirectBuffer") \
    X(AbstractOwnableSynchronizer, "java/util/concurrent/locks/AbstractOwnableSynchronizer") \
    X(Bits, "java/nio/Bits") \
    X(AtomicLong, "java/util/concurrent/atomic/AtomicLong") \
    X(Reference, "java/lang/ref/Reference") \
    X(SoftReference, "java/lang/ref/SoftReference") \
    X(WeakReference, "java/lang/ref/WeakReference") \
    X(FinalReference, "java/lang/ref/FinalReference") \
    X(PhantomReference, "java/lang/ref/PhantomReference") \
    X(Finalizer, "java/lang/ref/Finalizer") \
    X(Field, "java/lang/reflect/Field") \
    X(Method, "java/lang/reflect/Method") \
    X(Constructor, "java/lang/reflect/Constructor") \
    X(Parameter, "java/lang/reflect/Parameter") \
    X(RecordComponent, "java/lang/reflect/RecordComponent") \
    X(InvocationTargetException, "java/lang/reflect/InvocationTargetException") \
    X(MethodHandle, "java/lang/invoke/MethodHandle") \
    X(VarHandle, "java/lang/invoke/VarHandle") \
    X(MethodType, "java/lang/invoke/MethodType") \
    X(LambdaForm, "java/lang/invoke/LambdaForm") \
    X(MemberName, "java/lang/invoke/MemberName") \
    X(CallSite, "java/lang/invoke/CallSite") \
    X(MethodHandleNatives, "java/lang/invoke/MethodHandleNatives") \
    X(ConstantPool, "jdk/internal/reflect/ConstantPool") \
    X(MagicAccessorImpl, "jdk/internal/reflect/MagicAccessorImpl") \
    X(MethodAccessorImpl, "jdk/internal/reflect/MethodAccessorImpl") \
    X(NativeLibraries, "jdk/internal/loader/NativeLibraries") \
    X(DelegatingClassLoader, "jdk/internal/reflect/DelegatingClassLoader") \
    X(PlatformClassLoader, "jdk/internal/loader/ClassLoaders$PlatformClassLoader") \
    X(AppClassLoader, "jdk/internal/loader/ClassLoaders$AppClassLoader") \
    X(UnsafeConstants, "jdk/internal/misc/UnsafeConstants") \
    X(InnocuousThread, "jdk/internal/misc/InnocuousThread") \
    X(ByteVector, "jdk/internal/org/objectweb/asm/ByteVector") \
    X(Signal, "jdk/internal/misc/Signal") \
    X(MemoryUsage, "java/lang/management/MemoryUsage") \
    X(MemoryPoolMXBean, "java/lang/management/MemoryPoolMXBean") \
    X(MemoryManagerMXBean, "java/lang/management/MemoryManagerMXBean") \
    X(ThreadInfo, "java/lang/management/ThreadInfo") \
    X(ManagementFactoryHelper, "sun/management/ManagementFactoryHelper") \
    X(Sensor, "sun/management/Sensor") \
    X(GcInfo, "com/sun/management/GcInfo") \
    X(GarbageCollectorExtImpl, "com/sun/management/internal/GarbageCollectorExtImpl") \
    X(LauncherHelper, "sun/launcher/LauncherHelper")

#define MJ_KNOWN_FIELDS(X) /* class, name; a static one's offset is in the mirror */ \
    X(String, value) X(String, coder) X(String, hash) X(String, hashIsZero) \
    X(Class, name) X(Class, module) X(Class, classLoader) X(Class, classData) X(Class, componentType) \
    X(ClassLoader, parent) X(ClassLoader, name) X(ClassLoader, unnamedModule) X(ClassLoader, nameAndId) \
    X(ClassLoader, parallelLockMap) \
    X(Module, name) X(Module, loader) \
    X(Thread, name) X(Thread, priority) X(Thread, daemon) X(Thread, interrupted) X(Thread, stillborn) \
    X(Thread, eetop) X(Thread, group) X(Thread, contextClassLoader) \
    X(Thread, inheritedAccessControlContext) X(Thread, stackSize) X(Thread, tid) X(Thread, threadStatus) \
    X(Thread, parkBlocker) \
    X(Throwable, backtrace) X(Throwable, detailMessage) X(Throwable, cause) X(Throwable, stackTrace) \
    X(Throwable, depth) \
    X(StackTraceElement, declaringClassObject) X(StackTraceElement, classLoaderName) \
    X(StackTraceElement, moduleName) X(StackTraceElement, moduleVersion) \
    X(StackTraceElement, declaringClass) X(StackTraceElement, methodName) X(StackTraceElement, fileName) \
    X(StackTraceElement, lineNumber) \
    X(StackFrameInfo, memberName) X(StackFrameInfo, bci) \
    X(ThreadGroup, parent) \
    X(AssertionStatusDirectives, classes) X(AssertionStatusDirectives, classEnabled) \
    X(AssertionStatusDirectives, packages) X(AssertionStatusDirectives, packageEnabled) \
    X(AssertionStatusDirectives, deflt) \
    X(AccessControlContext, context) X(AccessControlContext, privilegedContext) \
    X(AccessControlContext, isPrivileged) X(AccessControlContext, isAuthorized) \
    X(AbstractOwnableSynchronizer, exclusiveOwnerThread) \
    X(Buffer, address) X(Buffer, capacity) \
    X(Bits, MAX_MEMORY) X(Bits, RESERVED_MEMORY) X(Bits, TOTAL_CAPACITY) \
    X(UnsafeConstants, ADDRESS_SIZE0) X(UnsafeConstants, PAGE_SIZE) X(UnsafeConstants, UNALIGNED_ACCESS) \
    X(AbstractStringBuilder, value) X(AbstractStringBuilder, coder) X(AbstractStringBuilder, count) \
    X(ByteVector, data) X(ByteVector, length) \
    X(AtomicLong, value) \
    X(Reference, referent) X(Reference, next) X(Reference, discovered) \
    X(SoftReference, timestamp) X(SoftReference, clock) \
    X(Field, clazz) X(Field, slot) X(Field, name) X(Field, type) X(Field, modifiers) \
    X(Field, trustedFinal) X(Field, signature) X(Field, annotations) \
    X(Method, clazz) X(Method, slot) X(Method, name) X(Method, returnType) X(Method, parameterTypes) \
    X(Method, exceptionTypes) X(Method, modifiers) X(Method, signature) X(Method, annotations) \
    X(Method, parameterAnnotations) X(Method, annotationDefault) \
    X(Constructor, clazz) X(Constructor, slot) X(Constructor, parameterTypes) \
    X(Constructor, exceptionTypes) X(Constructor, modifiers) X(Constructor, signature) \
    X(Constructor, annotations) X(Constructor, parameterAnnotations) \
    X(Parameter, name) X(Parameter, modifiers) X(Parameter, executable) X(Parameter, index) \
    X(RecordComponent, clazz) X(RecordComponent, name) X(RecordComponent, type) X(RecordComponent, accessor) \
    X(RecordComponent, signature) X(RecordComponent, annotations) X(RecordComponent, typeAnnotations) \
    X(MethodHandle, type) X(MethodHandle, form) \
    X(MethodType, rtype) X(MethodType, ptypes) \
    X(LambdaForm, vmentry) \
    X(MemberName, clazz) X(MemberName, name) X(MemberName, type) X(MemberName, flags) \
    X(CallSite, target) \
    X(ConstantPool, constantPoolOop) \
    X(Boolean, value) \
    X(Byte, value) \
    X(Character, value) \
    X(Short, value) \
    X(Integer, value) \
    X(Long, value) \
    X(Float, value) \
    X(Double, value)

/* Fields that the VM adds. They take the room that HotSpot's own additions do. */
#define MJ_INJECTED_FIELDS(X) /* class, name, descriptor */ \
    X(Class, vmclass, "I") \
    X(Class, size, "I") \
    X(Class, static_refs, "I") \
    X(Class, protection_domain, "Ljava/lang/Object;") \
    X(Class, signers, "Ljava/lang/Object;") \
    X(ClassLoader, vmloader, "J") \
    X(Module, vmmodule, "J") \
    X(MemberName, vmtarget, "J")

#define MJ_KNOWN_METHODS(X) /* class, id, name, descriptor */ \
    X(Object, toString, "toString", "()Ljava/lang/String;") \
    X(ClassLoader, loadClass, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;") \
    X(ClassLoader, addClass, "addClass", "(Ljava/lang/Class;)V") \
    X(ClassLoader, findNative, "findNative", "(Ljava/lang/ClassLoader;Ljava/lang/String;)J") \
    X(Thread, new, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V") \
    X(Thread, run, "run", "()V") \
    X(Thread, exit, "exit", "()V") \
    X(Thread, dispatchUncaughtException, "dispatchUncaughtException", "(Ljava/lang/Throwable;)V") \
    X(ThreadGroup, new_system, "<init>", "()V") \
    X(ThreadGroup, new, "<init>", "(Ljava/lang/Void;Ljava/lang/ThreadGroup;Ljava/lang/String;)V") \
    X(ThreadGroup, add, "add", "(Ljava/lang/Thread;)V") \
    X(System, initPhase1, "initPhase1", "()V") \
    X(System, initPhase2, "initPhase2", "(ZZ)I") \
    X(System, initPhase3, "initPhase3", "()V") \
    X(Throwable, initCause, "initCause", "(Ljava/lang/Throwable;)Ljava/lang/Throwable;") \
    X(Throwable, getStackTrace, "getStackTrace", "()[Ljava/lang/StackTraceElement;") \
    X(Throwable, printStackTrace, "printStackTrace", "()V") \
    X(Shutdown, shutdown, "shutdown", "()V") \
    X(Finalizer, register, "register", "(Ljava/lang/Object;)V") \
    X(InvocationTargetException, new, "<init>", "(Ljava/lang/Throwable;)V") \
    X(MethodHandleNatives, findMethodHandleType, "findMethodHandleType", \
      "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;") \
    X(MethodHandleNatives, linkMethodHandleConstant, "linkMethodHandleConstant", \
      "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;" \
      ")Ljava/lang/invoke/MethodHandle;") \
    X(MethodHandleNatives, linkDynamicConstant, "linkDynamicConstant", \
      "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;" \
      ")Ljava/lang/Object;") \
    X(MethodHandleNatives, linkCallSite, "linkCallSite", \
      "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;" \
      "[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;") \
    X(MethodHandleNatives, linkMethod, "linkMethod", \
      "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;[Ljava/lang/Object;" \
      ")Ljava/lang/invoke/MemberName;") \
    X(DirectByteBuffer, new, "<init>", "(JI)V") \
    X(ByteBuffer, wrap, "wrap", "([B)Ljava/nio/ByteBuffer;") \
    X(AbstractStackWalker, doStackWalk, "doStackWalk", "(JIIII)Ljava/lang/Object;") \
    X(NativeLibraries, getFromClass, "getFromClass", "()Ljava/lang/Class;") \
    X(Bits, reserveMemory, "reserveMemory", "(JJ)V") \
    X(Signal, dispatch, "dispatch", "(I)V") \
    X(Integer, new, "<init>", "(I)V") \
    X(MemoryUsage, new, "<init>", "(JJJJ)V") \
    X(ThreadInfo, new, "<init>", "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ" \
      "[Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V") \
    X(ManagementFactoryHelper, createMemoryPool, "createMemoryPool", \
      "(Ljava/lang/String;ZJJ)Ljava/lang/management/MemoryPoolMXBean;") \
    X(ManagementFactoryHelper, createMemoryManager, "createMemoryManager", \
      "(Ljava/lang/String;)Ljava/lang/management/MemoryManagerMXBean;") \
    X(ManagementFactoryHelper, createGarbageCollector, "createGarbageCollector", \
      "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/management/GarbageCollectorMXBean;") \
    X(GarbageCollectorExtImpl, createGarbageCollector, "createGarbageCollector", \
      "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/management/GarbageCollectorMXBean;") \
    X(GarbageCollectorExtImpl, getGcInfoBuilder, "getGcInfoBuilder", \
      "()Lcom/sun/management/internal/GcInfoBuilder;") \
    X(GarbageCollectorExtImpl, createGCNotification, "createGCNotification", \
      "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V") \
    X(GcInfo, new, "<init>", "(Lcom/sun/management/internal/GcInfoBuilder;JJJ" \
      "[Ljava/lang/management/MemoryUsage;[Ljava/lang/management/MemoryUsage;[Ljava/lang/Object;)V") \
    X(Sensor, trigger, "trigger", "(ILjava/lang/management/MemoryUsage;)V") \
    X(Sensor, clear, "clear", "()V") \
    X(LauncherHelper, checkAndLoadMain, "checkAndLoadMain", "(ZILjava/lang/String;)Ljava/lang/Class;") \
    X(LauncherHelper, makePlatformString, "makePlatformString", "(Z[B)Ljava/lang/String;")
/* clang-format on */

#endif
