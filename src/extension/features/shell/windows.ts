const REDIRECT_TO_DEVICE = />\s*["']?(nul|con|prn|aux|com\d|lpt\d):?["']?(?=$|[\s;&|)])/i;

/** In Git Bash, `> nul` makes a file that Windows itself cannot delete. */
export function refuseDeviceNames(command: string, shell: 'bash' | 'powershell'): void {
  const [, name] = REDIRECT_TO_DEVICE.exec(command) ?? [];
  if (!name) return;
  const advice = shell === 'bash' ? 'This is Git Bash: write >/dev/null' : 'This is PowerShell: write >$null';
  throw new Error(`"${name}" is a reserved device name on Windows. ${advice} to discard output.`);
}

export function shellNote(shell: 'bash' | 'powershell'): string {
  return shell === 'bash'
    ? 'The Bash tool runs Git Bash: use POSIX syntax, forward slashes and /dev/null.'
    : 'The Bash tool runs PowerShell here: use its syntax, not that of bash or cmd.';
}
