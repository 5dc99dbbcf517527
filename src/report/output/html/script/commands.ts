// Runs in the browser, embedded as its own source text: it may use nothing from outside its body.
import type { Helpers } from './helpers.ts';

export function activateCommands({ element }: Helpers): void {
  for (const commands of document.querySelectorAll('pre')) {
    const button = element('button', { className: 'copy scripted', ariaLive: 'polite' }, 'Copy');
    button.addEventListener('click', async () => {
      try {
        await navigator.clipboard.writeText(commands.textContent);
        button.textContent = 'Copied';
      } catch {
        // A page that came over plain HTTP has no clipboard.
        getSelection()!.selectAllChildren(commands);
        button.textContent = 'Selected: now copy it';
      }
    });
    button.addEventListener('blur', () => (button.textContent = 'Copy'));
    commands.before(button);
  }
}
