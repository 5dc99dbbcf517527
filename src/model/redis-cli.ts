// The lines that redis-cli and the shell print around a reply, which people save along with it.

/** redis-cli's own prompt. Among keys, which may look like anything, only this much is sure. */
export const CLI_PROMPT = /^([\w.:[\]-]+:\d{2,5}|(redis|valkey)( \S+)?|not connected)(\[\d+\])?>( |$)/;
/** Any prompt, a shell's too. It would match some keys, so it suits only replies whose lines have a known form. */
export const ANY_PROMPT =
  /^(?!\d+#|>>>)(?:\[[^\]]*\]|PS [^>]*|(?:\(\S+\) )?\S+@\S+(?: \S+ ?)?|\S*)[>$#%❯➜](?:\s|$)/;
/** Harmless lines from redis-cli, kubectl and ssh. Each must be a sentence to the kernel's `findSentence`. */
export const NOTICE =
  /^(?:Warning: Using a password with '-a'|Defaulted container "|Defaulting container name to |Use 'kubectl describe pod|Unable to use a TTY - |If you don't see a command prompt|All commands and output from this session|Session ended, resume using |[EIW]\d{4} [\d:]{8}\.\d{6} +\d+ \w+\.go:\d+\] |pod "[^"]+" deleted|Warning: Permanently added '|Pseudo-terminal will not be allocated|(?:Shared c|C)onnection to \S+ closed\.)/;
/** The time that a slow command took. */
export const ELAPSED_TIME = /^\(\d+\.\d+s\)$/;

/** How a line starts if it is an error from the server, redis-cli or the shell. */
export const ERROR_LINE =
  /^(\(error\) |(ERROR,|error:)"|-?(ERR|NOAUTH|NOPERM|WRONGPASS|DENIED|LOADING|BUSY|MOVED|ASK|CLUSTERDOWN|MASTERDOWN|MISCONF|TRYAGAIN|CROSSSLOT|OOM|ERROR:|Error:) |AUTH failed|Error from server|command terminated with exit code|Could not connect|[^#]*command not found$)/;
