<?xml version="1.0"?>

<valgrindoutput>

<protocolversion>6</protocolversion>
<protocoltool>memcheck</protocoltool>

<preamble>
  <line>Memcheck, a memory error detector</line>
  <line>Copyright (C) 2002-2026, and GNU GPL'd, by Julian Seward et al.</line>
  <line>Using Valgrind-3.27.1 and LibVEX; rerun with -h for copyright info</line>
  <line>Command: ./leaks</line>
</preamble>

<pid>19534</pid>
<ppid>19532</ppid>
<tool>memcheck</tool>

<args>
  <vargv>
    <exe>/usr/local/bin/valgrind</exe>
    <arg>--xml=yes</arg>
    <arg>--xml-file=d.xml</arg>
  </vargv>
  <argv>
    <exe>./leaks</exe>
  </argv>
</args>

<status>
  <state>RUNNING</state>
  <time>00:00:00:00.346 </time>
</status>

<status>
  <state>FINISHED</state>
  <time>00:00:00:05.058 </time>
</status>

<heap_summary>
  <memory_in_use_at_exit>
    <bytes>6,300</bytes>
    <blocks>3</blocks>
  </memory_in_use_at_exit>
  <total_heap_usage>
    <allocs>4</allocs>
    <frees>1</frees>
    <bytes_allocated>6,310</bytes_allocated>
  </total_heap_usage>
</heap_summary>

<all_heap_blocks_freed>false</all_heap_blocks_freed>

<error>
  <unique>0x2</unique>
  <tid>1</tid>
  <kind>Leak_DefinitelyLost</kind>
  <xwhat>
    <text>6,000 (1,000 direct, 5,000 indirect) bytes in 1 blocks are definitely lost in loss record 3 of 3</text>
    <leakedbytes>6000</leakedbytes>
    <leakedblocks>1</leakedblocks>
  </xwhat>
  <stack>
    <frame>
      <ip>0x4847744</ip>
      <obj>/usr/local/libexec/valgrind/vgpreload_memcheck-amd64-linux.so</obj>
      <fn>malloc</fn>
      <dir>/usr/local/src/conda/valgrind-3.27.1/coregrind/m_replacemalloc</dir>
      <file>vg_replace_malloc.c</file>
      <line>447</line>
    </frame>
    <frame>
      <ip>0x40011FF</ip>
      <obj>/opt/demo/leaks</obj>
      <fn>lose</fn>
      <dir>/opt/demo</dir>
      <file>leaks.c</file>
      <line>22</line>
    </frame>
    <frame>
      <ip>0x4001286</ip>
      <obj>/opt/demo/leaks</obj>
      <fn>main</fn>
      <dir>/opt/demo</dir>
      <file>leaks.c</file>
      <line>34</line>
    </frame>
  </stack>
</error>

<leak_summary>
  <definitely_lost>
    <bytes>1,000</bytes>
    <blocks>1</blocks>
  </definitely_lost>
  <indirectly_lost>
    <bytes>5,000</bytes>
    <blocks>1</blocks>
  </indirectly_lost>
  <possibly_lost>
    <bytes>0</bytes>
    <blocks>0</blocks>
  </possibly_lost>
  <still_reachable>
    <bytes>300</bytes>
    <blocks>1</blocks>
  </still_reachable>
  <suppressed>
    <bytes>0</bytes>
    <blocks>0</blocks>
  </suppressed>
</leak_summary>

<errorcounts>
</errorcounts>

<suppcounts>
</suppcounts>

<error_summary>
  <errors>1</errors>
  <error_contexts>1</error_contexts>
  <suppressed>0</suppressed>
  <suppressed_contexts>0</suppressed_contexts>
</error_summary>

</valgrindoutput>
