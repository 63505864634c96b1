<?xml version="1.0"?>

<valgrindoutput>

<protocolversion>4</protocolversion>
<protocoltool>memcheck</protocoltool>

<preamble>
  <line>Memcheck, a memory error detector</line>
  <line>Copyright (C) 2002-2022, and GNU GPL'd, by Julian Seward et al.</line>
  <line>Using Valgrind-3.19.0 and LibVEX; rerun with -h for copyright info</line>
  <line>Command: ./indexer</line>
</preamble>

<pid>6422</pid>
<ppid>6097</ppid>
<tool>memcheck</tool>

<args>
  <vargv>
    <exe>/usr/bin/valgrind.bin</exe>
    <arg>-q</arg>
    <arg>--leak-check=full</arg>
    <arg>--show-leak-kinds=all</arg>
    <arg>--xml=yes</arg>
    <arg>--xml-file=indexer.xml</arg>
  </vargv>
  <argv>
    <exe>./indexer</exe>
  </argv>
</args>

<status>
  <state>RUNNING</state>
  <time>00:00:00:00.029 </time>
</status>


<status>
  <state>FINISHED</state>
  <time>00:00:00:00.929 </time>
</status>

<error>
  <unique>0x0</unique>
  <tid>1</tid>
  <kind>Leak_DefinitelyLost</kind>
  <xwhat>
    <text>2,048 bytes in 8 blocks are definitely lost in loss record 1 of 1</text>
    <leakedbytes>2048</leakedbytes>
    <leakedblocks>8</leakedblocks>
  </xwhat>
  <stack>
    <frame>
      <ip>0x48417B4</ip>
      <obj>/usr/libexec/valgrind/vgpreload_memcheck-amd64-linux.so</obj>
      <fn>malloc</fn>
    </frame>
    <frame>
      <ip>0x10AA51</ip>
      <obj>/opt/demo/app/indexer</obj>
      <fn>search::log_progress(int)</fn>
      <dir>/opt/demo/app</dir>
      <file>indexer.cpp</file>
      <line>76</line>
    </frame>
    <frame>
      <ip>0x10D933</ip>
      <obj>/opt/demo/app/indexer</obj>
      <fn>search::load_index(search::Index&amp;, search::Cache&amp;, int)</fn>
      <dir>/opt/demo/app</dir>
      <file>indexer.cpp</file>
      <line>86</line>
    </frame>
    <frame>
      <ip>0x10A467</ip>
      <obj>/opt/demo/app/indexer</obj>
      <fn>main</fn>
      <dir>/opt/demo/app</dir>
      <file>indexer.cpp</file>
      <line>98</line>
    </frame>
  </stack>
</error>

<errorcounts>
</errorcounts>


</valgrindoutput>

